package artifact

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/ops"
)

const (
	// FolderBytes caps all that a folder holds.
	FolderBytes = 256 << 20

	datasetSuffix = ".dataset"
	resultSuffix  = ".result"
	// maxHeaderBytes caps a file's first line.
	maxHeaderBytes = 1 << 20
)

// Folder is a [Source] that belongs to no account: whoever can read the folder can
// read all of it. Several processes may share one.
//
// Each artifact is a file, HASH.dataset or HASH.result. Its first line is the checksum
// of the description, a space and the description. The content follows.
// Files of other names are left alone.
type Folder struct {
	Path string
	// Capacity is in bytes.
	Capacity int64
}

// NewFolder returns the folder at a path, without touching it. The first save creates it.
func NewFolder(path string) (*Folder, error) {
	if path == "" {
		return nil, errors.New("the path is empty")
	}
	absolute, err := filepath.Abs(path)
	return &Folder{Path: absolute, Capacity: FolderBytes}, err
}

var errNotInFolder = ops.Errorf(ops.NotFound, "the store has no such artifact").
	WithHint("A result may have made room for newer ones: calculate it again")

// Describe returns an artifact's description.
func (f *Folder) Describe(handle string) (api.Artifact, error) {
	about, _, err := f.read(handle, 0)
	return about, err
}

// Load returns an artifact's description and content.
func (f *Folder) Load(handle string) (api.Artifact, []byte, error) {
	about, content, err := f.read(handle, MaxBytes+1)
	if err == nil && !Matches(about, content) {
		err = damaged(handle)
	}
	return about, content, err
}

// read returns a description, and the content up to a limit.
func (f *Folder) read(handle string, limit int64) (about api.Artifact, content []byte, err error) {
	path, err := f.find(handle)
	if err != nil {
		return about, nil, err
	}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) { // another process has just removed it
		return about, nil, errNotInFolder
	} else if err != nil {
		return about, nil, unusable(err)
	}
	defer file.Close()
	reader := bufio.NewReader(io.LimitReader(file, maxHeaderBytes+limit))
	header, _ := reader.ReadBytes('\n') // a line that is cut short fails its checksum
	sum, description, _ := bytes.Cut(bytes.TrimSpace(header), []byte(" "))
	if string(sum) != checksum(description) || json.Unmarshal(description, &about) != nil || HashOf(about.Handle) != HashOf(handle) {
		return api.Artifact{}, nil, damaged(handle)
	}
	if content, err = io.ReadAll(io.LimitReader(reader, limit)); err != nil {
		return about, nil, unusable(err)
	}
	return about, content, nil
}

// find returns the path of a handle's file. It follows no link out of the folder.
func (f *Folder) find(handle string) (string, error) {
	if err := CheckHandle(handle); err != nil {
		return "", err
	}
	for _, suffix := range []string{datasetSuffix, resultSuffix} {
		path := filepath.Join(f.Path, HashOf(handle)+suffix)
		info, err := os.Lstat(path)
		if err == nil && info.Mode().IsRegular() {
			return path, nil
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", unusable(err)
		}
	}
	return "", errNotInFolder
}

// storedFile is what a folder's listing says of an artifact.
type storedFile struct {
	name, handle string
	isDataset    bool
	bytes        int64
	savedAt      time.Time
}

// files returns the folder's artifacts, newest first.
func (f *Folder) files() (files []storedFile, err error) {
	entries, err := os.ReadDir(f.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, unusable(err)
	}
	for _, entry := range entries {
		suffix := filepath.Ext(entry.Name())
		hash := strings.TrimSuffix(entry.Name(), suffix)
		if !isHash(hash) || (suffix != datasetSuffix && suffix != resultSuffix) {
			continue
		}
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			files = append(files, storedFile{entry.Name(), api.HandlePrefix + hash, suffix == datasetSuffix, info.Size(), info.ModTime()})
		}
	}
	slices.SortFunc(files, func(a, b storedFile) int { return cmp.Or(b.savedAt.Compare(a.savedAt), cmp.Compare(a.name, b.name)) })
	return files, nil
}

// List returns a page of the artifacts, newest first. It passes over those whose description is damaged.
func (f *Folder) List(page api.Page, onlyDatasets bool) (list api.ArtifactList, err error) {
	from, err := page.Offset()
	if err != nil {
		return list, err
	}
	files, err := f.files()
	if err != nil {
		return list, err
	}
	files = slices.DeleteFunc(files, func(file storedFile) bool { return onlyDatasets && !file.isDataset })
	list.Artifacts = []api.Artifact{}
	for i := from; i < len(files); i++ {
		if len(list.Artifacts) == page.Size() {
			list.More = api.MoreFrom(i)
			break
		}
		if about, err := f.Describe(files[i].handle); err == nil {
			list.Artifacts = append(list.Artifacts, about)
		}
	}
	return list, nil
}

func damaged(handle string) error {
	return ops.Errorf(ops.Conflict, "the store's file of %s%s is damaged", api.HandlePrefix, HashOf(handle)).
		WithHint("Import or calculate it again, which replaces the file")
}

func unusable(cause error) error {
	return ops.Errorf(ops.Misconfigured, "the store cannot be used: %v", cause).WithHint("Give --store a folder that you can read and write")
}
