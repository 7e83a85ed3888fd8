package ops

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Redact replaces whatever is shaped like a credential in untrusted text. An
// owner decides by such text, so prose, tickers and security identifiers stay whole.
func Redact(text string) string {
	for _, shape := range credentialShapes() {
		if !shape.mayMatch(text) {
			continue
		}
		text = shape.pattern.ReplaceAllStringFunc(text, func(match string) string {
			if shape.confirms != nil && !shape.confirms(shape.pattern.FindStringSubmatch(match)[1]) {
				return match
			}
			return redacted
		})
	}
	return text
}

// credentialShape is a pattern of credentials. If prose can match it too,
// confirms says whether its first group is a credential.
type credentialShape struct {
	// mayMatch is a quick test that every match passes. It spares most prose the slow patterns.
	mayMatch func(text string) bool
	pattern  *regexp.Regexp
	confirms func(value string) bool
}

var credentialShapes = sync.OnceValue(func() []credentialShape {
	const (
		// credentialLabel is a label that prose about investing has no other use for.
		credentialLabel = `pass(?:word|wd|phrase)|recovery[ _-]?code|` +
			`(?:api|access|auth|refresh|session|client|private|secret)[ _-]?(?:key(?:[ _-]?id)?|token|secret)|[_-]key[_-]id`
		// commonLabel is also an ordinary word: "the key: inflation".
		commonLabel = `secret|token|key`
		separator   = `["']?\s*[:=]\s*`
		// wordStart lets a label end a longer name, as in ALPACA_KEY or myToken, but not a word, as in Turkey.
		wordStart = `(?:\b|[_-])`
	)
	shape := func(mayMatch func(string) bool, pattern string, confirms func(string) bool) credentialShape {
		return credentialShape{mayMatch, regexp.MustCompile(pattern), confirms}
	}
	hasAny := func(characters string) func(string) bool {
		return func(text string) bool { return strings.ContainsAny(text, characters) }
	}
	hasWord := func(word string) func(string) bool {
		return func(text string) bool { return strings.Contains(strings.ToLower(text), word) }
	}
	hasSeparator := hasAny(":=")
	return []credentialShape{
		shape(hasAny("_"), `pfin_[a-z]+_[\w-]{20,}`, nil),
		shape(hasAny("J"), `eyJ[\w-]+\.[\w-]+\.[\w-]*`, nil), // JWTs
		shape(hasSeparator, `otpauth://\S+`, nil),
		shape(hasSeparator, `(?i)authorization`+separator+`["']?(?:basic|bearer)\s+\S+`, nil),
		shape(hasAny("@"), `://([^\s/:@]+:[^\s/@]+)@`, nil), // a URL's user and password
		shape(hasSeparator, `(?i)(?:`+credentialLabel+`)`+separator+`\S+`, nil),
		shape(hasWord("bearer"), `(?i)bearer\s+([\w.~+/-]{12,})`, looksRandom),
		shape(hasSeparator, `(?:`+wordStart+`(?i:`+commonLabel+`)|Secret|Token|Key)`+separator+`(\S+)`, looksRandom),
		shape(hasSeparator, wordStart+`(?i:secret)`+separator+`(\S+)`, looksLikeAPassword),
		shape(hasSeparator, wordStart+`(?i:secret|token)=(\S{8,})`, nil),
		shape(hasAny("K"), `\b([PAC]K[A-Z0-9]{16,})\b`, isNotIdentifier), // broker and cloud key ids
		shape(hasAny("-_"), `\b(?:sk|pk|gh[a-z]|xox[a-z])[-_]([\w-]{16,})`, looksRandom),
		shape(hasLongWord, `([A-Za-z0-9+/]{32,})={0,2}`, isNotWords),
	}
})

// hasLongWord reports whether 32 bytes follow each other with no space between.
func hasLongWord(text string) bool {
	for word := range strings.SplitSeq(text, " ") {
		if len(word) >= 32 {
			return true
		}
	}
	return false
}

var wordShapes = sync.OnceValue(func() (shapes struct{ run, part, identifier, password *regexp.Regexp }) {
	shapes.run = regexp.MustCompile(`[A-Za-z0-9]+`)
	shapes.part = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+|[0-9]+`)
	// A ticker, SEDOL, CUSIP, ISIN or FIGI, an OCC option symbol, or a number.
	shapes.identifier = regexp.MustCompile(`^(?:[A-Z0-9]{1,12}|[A-Z]{1,6}[0-9]{6}[CP][0-9]{8}|[0-9]{1,20})$`)
	shapes.password = regexp.MustCompile(`^["']?[a-z]\S{4,}[0-9]`)
	return shapes
})

// isWord reports whether a run of letters and digits is one that people write,
// such as inflation, iShares, Russell2000 or US0378331005.
func isWord(run string) bool {
	const longestWord, mostParts = 20, 3
	shapes := wordShapes()
	if shapes.identifier.MatchString(run) {
		return true
	}
	if run == strings.ToUpper(run) && strings.ContainsAny(run, "0123456789") {
		return false
	}
	return len(run) <= longestWord && len(shapes.part.FindAllString(run, mostParts+1)) <= mostParts
}

func isNotIdentifier(run string) bool { return !wordShapes().identifier.MatchString(run) }

func isNotWords(text string) bool {
	return slices.ContainsFunc(wordShapes().run.FindAllString(text, -1), func(run string) bool { return !isWord(run) })
}

// looksRandom is stricter than [isNotWords], for text that a label has marked.
func looksRandom(text string) bool {
	const longerThanMostWords = 16
	shapes := wordShapes()
	return slices.ContainsFunc(shapes.run.FindAllString(text, -1), func(run string) bool {
		if shapes.identifier.MatchString(run) {
			return false
		}
		return len(run) >= longerThanMostWords || !isWord(run)
	})
}

func looksLikeAPassword(text string) bool { return wordShapes().password.MatchString(text) }
