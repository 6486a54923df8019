package archive

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/podsteward/podsteward/test/corpus"
)

func FuzzWalk(f *testing.F) {
	tree := fstest.MapFS{"shop/pods.json": {Data: []byte("{}")}, `shop\..\..\logs.txt`: {Data: []byte("a line\n")}}
	var tarred, zipped, gzipped bytes.Buffer
	tarWriter, zipWriter, own := tar.NewWriter(&tarred), zip.NewWriter(&zipped), NewTarGzip(&gzipped, "../top", time.Unix(0, 0))
	require.NoError(f, errors.Join(tarWriter.AddFS(tree), tarWriter.Close(), zipWriter.AddFS(tree), zipWriter.Close(), own.Add("a", []byte("b")), own.Close()))
	// The directory of this one puts its last entry past the end of the file.
	misplaced := bytes.Clone(zipped.Bytes())
	misplaced[bytes.LastIndex(misplaced, []byte("PK\x01\x02"))+44] = 1
	corpus.Add(f, 300, tarred.String(), zipped.String(), string(misplaced), gzipped.String(), "no archive")
	// A zip is only read from a file.
	name := filepath.Join(f.TempDir(), "archive")
	f.Fuzz(func(t *testing.T, packed string) {
		require.NoError(t, os.WriteFile(name, []byte(packed), fileMode))
		file, err := os.Open(name) //nolint:gosec // It is the test's own.
		require.NoError(t, err)
		defer file.Close() //nolint:errcheck // It is only read.
		var names []string
		err = Walk(file, func(name string, content io.Reader) {
			names = append(names, name)
			_, _ = io.CopyN(io.Discard, content, 1<<20)
		})
		for _, name := range names {
			require.True(t, name == "" && len(names) == 1 || filepath.IsLocal(name) && name == path.Clean(name), "%q", name)
		}
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			require.ErrorContains(t, err, "cut short or damaged")
		}
	})
}

func FuzzWhatIsWrittenIsRead(f *testing.F) {
	corpus.Add(f, 30, "", "PK\x03\x04", "\x1f\x8b", strings.Repeat("ustar\x00", 100))
	f.Fuzz(func(t *testing.T, content string) {
		var packed bytes.Buffer
		w := NewTarGzip(&packed, "top", time.Unix(0, 0))
		require.NoError(t, errors.Join(w.Add("a/b", []byte(content)), w.Close()))
		require.Error(t, Walk(bytes.NewReader(packed.Bytes()[:2+len(content)%(packed.Len()-2)]), discard), "it was cut short")
		read := map[string]string{}
		require.NoError(t, Walk(&packed, func(name string, from io.Reader) {
			all, err := io.ReadAll(from)
			require.NoError(t, err)
			read[name] = string(all)
		}))
		require.Equal(t, map[string]string{"top/a/b": content}, read)
	})
}
