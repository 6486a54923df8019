// Package manifest is the one reader of users' YAML and JSON. A file gives the same objects however it was saved, and
// an error names the file, the line and the cause.
package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

var errTooLarge = fmt.Errorf("is larger than %d GiB", MaxFileSize>>30)

var extensions = []string{".yaml", ".yml", ".json"}

// Read returns the objects in files, folders and standard input, in order. Lists are replaced by their items. A file
// that was found in a folder and is something else altogether, such as a chart's values, is skipped.
func Read(paths []string, stdin io.Reader) (objects []Object, skipped []string, err error) {
	for _, path := range paths {
		files, err := expand(path)
		if err != nil {
			return nil, nil, err
		}
		for _, file := range files {
			name, content, err := load(file, stdin)
			if err != nil {
				return nil, nil, err
			}
			if file == Stdin && len(content) == 0 {
				return nil, nil, errors.New("standard input is empty; did the command before the pipe fail?")
			}
			parsed, err := Parse(name, content)
			if errors.Is(err, errNoObjects) && file != path {
				skipped = append(skipped, file)
			} else if err != nil {
				return nil, nil, err
			}
			objects = append(objects, parsed...)
		}
	}
	return objects, skipped, nil
}

// expand returns the manifests in a folder and all below it, hidden ones aside. Any other path is returned as it is.
func expand(path string) ([]string, error) {
	if info, err := os.Stat(path); path == Stdin || err != nil || !info.IsDir() {
		return []string{path}, nil //nolint:nilerr // Opening the file reports the error.
	}
	var files []string
	err := fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		hidden := name != "." && strings.HasPrefix(filepath.Base(name), ".")
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", path, err)
		case hidden && entry.IsDir():
			return fs.SkipDir
		case !hidden && !entry.IsDir() && slices.Contains(extensions, strings.ToLower(filepath.Ext(name))):
			files = append(files, filepath.Join(path, name))
		}
		return nil
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s: the folder has no file that ends in %s", path, strings.Join(extensions, ", "))
	}
	return files, err
}

func load(path string, stdin io.Reader) (name string, content []byte, err error) {
	var buffer bytes.Buffer
	name, source := "standard input", stdin
	if path != Stdin {
		file, err := os.Open(path) //nolint:gosec // The user names the files.
		if err != nil {
			return "", nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
		}
		defer file.Close() //nolint:errcheck // It is only read.
		if info, err := file.Stat(); err == nil && info.Size() > MaxFileSize {
			return "", nil, fmt.Errorf("%s: %w", path, errTooLarge)
		} else if err == nil {
			buffer.Grow(int(info.Size()) + bytes.MinRead)
		}
		name, source = path, file
	}
	// What is not text, such as a device without an end, is refused by its start.
	size, err := buffer.ReadFrom(io.LimitReader(source, 4096))
	if err == nil && !bytes.Contains(buffer.Bytes(), []byte{0, 0, 0, 0}) {
		var rest int64
		if rest, err = buffer.ReadFrom(io.LimitReader(source, MaxFileSize)); err == nil && size+rest > MaxFileSize {
			err = errTooLarge
		}
	}
	if err != nil {
		return "", nil, fmt.Errorf("%s: %w", name, err)
	}
	return name, buffer.Bytes(), nil
}
