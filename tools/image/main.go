// Command image writes a container image that holds one static binary. It needs neither Docker nor a base image.
// The same binary always gives the same image.
package main

import (
	"archive/tar"
	"bytes"
	"encoding/pem"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"golang.org/x/crypto/x509roots/fallback/bundle"
)

var (
	binary     = flag.String("binary", "", "the static binary")
	target     = flag.String("path", "", "its absolute path in the image")
	beside     = flag.String("beside", "", "another static binary, to put in the same folder under its own name")
	links      = flag.String("links", "", "comma-separated names to link to it, in the same folder")
	entrypoint = flag.String("entrypoint", "", "the entrypoint, split at spaces")
	command    = flag.String("cmd", "", "the default arguments, split at spaces")
	user       = flag.String("user", "", "the user, as UID:GID")
	roots      = flag.Bool("roots", false, "add Mozilla's root certificates")
	arch       = flag.String("arch", runtime.GOARCH, "the binary's architecture")
	tag        = flag.String("tag", "", "the image's name and tag")
	output     = flag.String("output", "", "the archive to write, as read by docker load, ctr and kind")
)

func main() {
	flag.Parse()
	if err := build(); err != nil {
		fmt.Fprintln(os.Stderr, "image:", err)
		os.Exit(1)
	}
}

func build() error {
	if *binary == "" || !path.IsAbs(*target) || *output == "" {
		return errors.New("give -binary, an absolute -path, -tag and -output")
	}
	ref, err := name.NewTag(*tag)
	if err != nil {
		return fmt.Errorf("-tag: %w", err)
	}
	files, err := fileSystem()
	if err != nil {
		return err
	}
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(files)), nil
	}, tarball.WithCompressedCaching)
	if err != nil {
		return err
	}
	image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS:           "linux",
		Architecture: *arch,
		RootFS:       v1.RootFS{Type: "layers"},
		Config: v1.Config{
			Entrypoint: strings.Fields(*entrypoint),
			Cmd:        strings.Fields(*command),
			Env:        []string{"PATH=" + path.Dir(*target)},
			User:       *user,
		},
	})
	if err != nil {
		return err
	}
	if image, err = mutate.AppendLayers(image, layer); err != nil {
		return err
	}
	return tarball.WriteToFile(*output, ref, image)
}

// fileSystem returns the image's only layer, as a tar archive.
func fileSystem() ([]byte, error) {
	content, err := os.ReadFile(*binary)
	if err != nil {
		return nil, err
	}
	file := strings.TrimPrefix(*target, "/")
	folder := path.Dir(file)

	headers := []tar.Header{{Typeflag: tar.TypeDir, Name: "tmp/", Mode: 0o1777}}
	if folder != "." {
		headers = append(headers, tar.Header{Typeflag: tar.TypeDir, Name: folder + "/", Mode: 0o755})
	}
	for link := range strings.SplitSeq(*links, ",") {
		if link != "" {
			headers = append(headers, tar.Header{Typeflag: tar.TypeSymlink, Name: path.Join(folder, link), Linkname: *target})
		}
	}
	headers = append(headers, tar.Header{Typeflag: tar.TypeReg, Name: file, Mode: 0o755, Size: int64(len(content))})

	contents := map[string][]byte{file: content}
	if *beside != "" {
		other := path.Join(folder, filepath.Base(*beside))
		if contents[other], err = os.ReadFile(*beside); err != nil {
			return nil, err
		}
		headers = append(headers, tar.Header{Typeflag: tar.TypeReg, Name: other, Mode: 0o755, Size: int64(len(contents[other]))})
	}

	if *roots {
		const certificates = "etc/ssl/certs/ca-certificates.crt"
		contents[certificates] = rootCertificates()
		for _, folder := range []string{"etc/", "etc/ssl/", "etc/ssl/certs/"} {
			headers = append(headers, tar.Header{Typeflag: tar.TypeDir, Name: folder, Mode: 0o755})
		}
		headers = append(headers, tar.Header{Typeflag: tar.TypeReg, Name: certificates, Mode: 0o644, Size: int64(len(contents[certificates]))})
	}

	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for _, header := range headers {
		if err := w.WriteHeader(&header); err != nil {
			return nil, err
		}
		if _, err := w.Write(contents[header.Name]); err != nil {
			return nil, err
		}
	}
	if err := w.Close(); err != nil {
		return nil, err
	}
	return archive.Bytes(), nil
}

// rootCertificates leaves out those that are trusted only up to a date, which a PEM file cannot say.
func rootCertificates() (file []byte) {
	for root := range bundle.Roots() {
		if root.Constraint == nil {
			file = append(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	return file
}
