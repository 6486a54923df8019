package e2e

import (
	"archive/tar"
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/podsteward/podsteward/test/kube"
)

// newRegistry returns the address of one on the node's loopback. It has only slow:1, which is busybox and takes so long
// to pull.
func newRegistry(t *testing.T, pull time.Duration) string {
	t.Helper()
	files := map[string][]byte{}
	exported := tar.NewReader(strings.NewReader(cluster.Run(t, kube.Script, "node", "ctr", "--namespace=k8s.io", "images", "export", "-", "docker.io/library/busybox:1")))
	for header, err := exported.Next(); !errors.Is(err, io.EOF); header, err = exported.Next() {
		require.NoError(t, err)
		files[path.Base(header.Name)], err = io.ReadAll(exported)
		require.NoError(t, err)
	}
	var index struct {
		Manifests []struct{ MediaType, Digest string }
	}
	require.NoError(t, json.Unmarshal(files["index.json"], &index))
	// A manifest that the node has already would not be fetched.
	manifest := append([]byte(`{"unique": "`+rand.Text()+`",`), bytes.TrimSpace(files[strings.TrimPrefix(index.Manifests[0].Digest, "sha256:")])[1:]...)

	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.URL.Path, "/v2/slow/manifests/") {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", index.Manifests[0].MediaType)
		w.Header().Set("Content-Length", strconv.Itoa(len(manifest)))
		w.Header().Set("Docker-Content-Digest", fmt.Sprintf("sha256:%x", sha256.Sum256(manifest)))
		for i := 0; i < len(manifest) && r.Method == http.MethodGet && r.Context().Err() == nil; i++ {
			time.Sleep(pull / time.Duration(len(manifest)))
			_, _ = w.Write(manifest[i : i+1])
			_ = http.NewResponseController(w).Flush()
		}
	}))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}
