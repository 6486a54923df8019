// Package manifest is the one reader of users' YAML and JSON. A file gives the same objects however it was saved, and
// an error names the file, the line and the cause.
package manifest

import (
	"bufio"
	"bytes"
	"cmp"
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

var (
	extensions   = []string{".yaml", ".yml", ".json"}
	errNoObjects = errors.New("nor is anything else in the file")
)

// Read visits the objects in files, folders and standard input, in order. A file that was found in a folder and is
// something else altogether, such as a chart's values, is skipped.
func Read(paths []string, stdin io.Reader, visit func(*Object)) (skipped []string, err error) {
	for _, path := range paths {
		files, err := expand(path)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			if err := scanFile(file, stdin, visit); errors.Is(err, errNoObjects) && file != path {
				skipped = append(skipped, file)
			} else if err != nil {
				return nil, err
			}
		}
	}
	return skipped, nil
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

func scanFile(path string, stdin io.Reader, visit func(*Object)) error {
	if path == Stdin {
		buffered := bufio.NewReader(stdin)
		if _, err := buffered.Peek(1); errors.Is(err, io.EOF) {
			return errors.New("standard input is empty; did the command before the pipe fail?")
		}
		return Scan("standard input", buffered, visit)
	}
	file, err := os.Open(path) //nolint:gosec // The user names the files.
	if err != nil {
		return fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	defer file.Close() //nolint:errcheck // It is only read.
	if info, err := file.Stat(); err == nil && info.Size() > MaxFileSize {
		return fmt.Errorf("%s: %w", path, errTooLarge)
	}
	return Scan(path, file, visit)
}

// Parse returns the objects in one file.
func Parse(file string, content []byte) (objects []Object, err error) {
	err = Scan(file, bytes.NewReader(content), func(object *Object) { objects = append(objects, *object) })
	return objects, err
}

// Scan visits the objects in one file as it reads them, so some may come before an error. Lists are replaced by their items.
func Scan(file string, from io.Reader, visit func(*Object)) (err error) {
	s := &scanner{text: newText(file, from), room: MaxAliasGrowth}
	s.visit = func(object *Object) {
		s.hasObjectKey = true
		visit(object)
	}
	for err == nil && !s.ended {
		if start := s.nextDocument(); jsonStart.Match(start.text) {
			err = s.json(start)
		} else {
			err = s.yaml(start)
		}
	}
	for errors.Is(err, errNotAnObject) && !s.hasObjectKey && !s.ended {
		s.next()
	}
	if errors.Is(err, errNotAnObject) && !s.hasObjectKey {
		err = fmt.Errorf("%w; %w", err, errNoObjects)
	}
	// A text that could not be read to its end also fails to parse.
	return cmp.Or(s.err, err)
}

// A scanner is one file under way.
type scanner struct {
	*text
	visit visitor
	// room is what aliases may still add.
	room int
}

// A document is some text and the line that it starts at.
type document struct {
	Position
	text []byte
}
