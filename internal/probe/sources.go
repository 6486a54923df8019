package probe

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/check"
)

// read is done for each run, since the kubelet replaces the files when their source changes. It leaves out what editors
// and echo add to a file.
func (a *attempt) read(source check.Source, key string) (string, error) {
	content, err := fs.ReadFile(a.Sources, path.Join(source.Folder(), key))
	if errors.Is(err, fs.ErrNotExist) {
		return "", unmeasured{fmt.Errorf("%s %s has no key %s", source.Kind, source.Name, key)}
	} else if err != nil {
		return "", unmeasured{err}
	}
	return strings.TrimRight(strings.TrimPrefix(string(content), "\ufeff"), "\r\n"), nil
}

// verifying returns what trusts a probe's authorities, and presents nothing.
func (a *attempt) verifying(trust v1.Trust) (*tls.Config, error) {
	config := &tls.Config{InsecureSkipVerify: trust.InsecureSkipVerify} //nolint:gosec // The check's author asks for it.
	add := func(where, bundle string) error {
		if config.RootCAs == nil {
			config.RootCAs = x509.NewCertPool()
		}
		parsed := config.RootCAs.AppendCertsFromPEM([]byte(bundle))
		if !parsed {
			return unmeasured{errors.New(where + " holds no certificate; it must be PEM, and not in base64")}
		}
		return nil
	}
	if trust.CABundle != "" {
		if err := add("caBundle", trust.CABundle); err != nil {
			return nil, err
		}
	}
	if trust.CABundleFrom == nil {
		return config, nil
	}
	source, key := check.SourceOf(trust.CABundleFrom)
	bundle, err := a.read(source, key)
	if err != nil {
		return nil, err
	}
	return config, add(fmt.Sprintf("the key %s of %s %s", key, source.Kind, source.Name), bundle)
}

// tlsConfig is for the probe's own target.
func (a *attempt) tlsConfig(trust v1.Trust, serverName string) (*tls.Config, error) {
	config, err := a.verifying(trust)
	if err != nil {
		return nil, err
	}
	if config.ServerName = serverName; trust.ClientCertificate == nil {
		return config, nil
	}
	secret := check.Secret(trust.ClientCertificate.SecretName)
	chain, err := a.read(secret, corev1.TLSCertKey)
	if err != nil {
		return nil, err
	}
	key, err := a.read(secret, corev1.TLSPrivateKeyKey)
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair([]byte(chain), []byte(key))
	if err != nil {
		return nil, unmeasured{fmt.Errorf("the client certificate in Secret %s: %w", secret.Name, err)}
	}
	// Go would keep back one whose issuer the server does not ask for, and the server's complaint would mislead.
	config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &pair, nil }
	return config, nil
}
