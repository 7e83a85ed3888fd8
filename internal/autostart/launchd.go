package autostart

import (
	"fmt"
	"html"
	"path/filepath"

	"golang.org/x/text/encoding"
)

const launchdAgent = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
	<key>Label</key>
	<string>%s</string>
	<key>ProgramArguments</key>
	<array>
		<string>%s</string>
		<string>serve</string>
	</array>
	<key>EnvironmentVariables</key>
	<dict>
		<key>PFIN_HOME</key>
		<string>%s</string>
	</dict>
	<key>StandardErrorPath</key>
	<string>%s</string>
	<key>RunAtLoad</key>
	<true/>
	<key>KeepAlive</key>
	<dict>
		<key>SuccessfulExit</key>
		<false/>
	</dict>
	<key>ThrottleInterval</key>
	<integer>30</integer>
	<key>Umask</key>
	<integer>63</integer>
</dict>
</plist>
`

func (s Service) launchd() manager {
	label, domain := "local."+s.name(), "gui/"+s.UserID
	file := filepath.Join(s.UserHome, "Library", "LaunchAgents", label+".plist")
	unload := try("launchctl", "bootout", domain+"/"+label)
	return manager{
		file: file,
		content: fmt.Sprintf(launchdAgent, label,
			html.EscapeString(s.Binary), html.EscapeString(string(s.Home)), html.EscapeString(s.Home.Path("launchd.log"))),
		encoding:  encoding.Nop,
		note:      "pfin now starts when you log in. After a reboot it waits for that login.",
		install:   []Command{unload, must("launchctl", "enable", domain+"/"+label), must("launchctl", "bootstrap", domain, file)},
		uninstall: []Command{unload},
	}
}
