// Package contents reads ConfigMaps and Secrets for reloads. Their content never leaves it but as keyed hashes.
package contents

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/reload"
)

// Reader asks the API server.
type Reader struct {
	Live client.Reader
	// SecretNamespaces are the only ones in which it tries to read Secrets.
	SecretNamespaces []string
}

// MayRead reports whether the admin has allowed a kind in a namespace.
func (r *Reader) MayRead(namespace, kind string) bool {
	return kind != kubepod.Secret || slices.Contains(r.SecretNamespaces, namespace)
}

// Summarize returns nil for a source that may not be read.
func (r *Reader) Summarize(ctx context.Context, hasher reload.Hasher, namespace string, source kubepod.Source, keys []string) (*reload.Summary, error) {
	if !r.MayRead(namespace, source.Kind) {
		return nil, nil
	}
	content, err := r.read(ctx, client.ObjectKey{Namespace: namespace, Name: source.Name}, source.Kind)
	if apierrors.IsForbidden(err) {
		return nil, nil
	} else if client.IgnoreNotFound(err) != nil {
		return nil, fmt.Errorf("reading %s: %w", source, err)
	}
	return hasher.Summarize(namespace, source, content, keys), nil
}

func (r *Reader) read(ctx context.Context, key client.ObjectKey, kind string) (reload.Content, error) {
	if kind == kubepod.Secret {
		var secret corev1.Secret
		err := r.Live.Get(ctx, key, &secret)
		return reload.Content{Version: secret.ResourceVersion, Annotations: secret.Annotations, Data: secret.Data}, err
	}
	var config corev1.ConfigMap
	err := r.Live.Get(ctx, key, &config)
	data := map[string][]byte{}
	maps.Copy(data, config.BinaryData)
	for name, value := range config.Data {
		data[name] = []byte(value)
	}
	return reload.Content{Version: config.ResourceVersion, Annotations: config.Annotations, Data: data}, err
}

const (
	hasherEntry  = "key"
	hasherLength = 32
)

// Hasher returns the key in a Secret that the chart has made, and fills that in if it is empty.
func Hasher(ctx context.Context, live client.Reader, writer client.Writer, key client.ObjectKey) (reload.Hasher, error) {
	var secret corev1.Secret
	if err := live.Get(ctx, key, &secret); err != nil {
		return nil, fmt.Errorf("reading Secret %s, which helm upgrade restores: %w", key, err)
	}
	if len(secret.Data[hasherEntry]) >= hasherLength {
		return secret.Data[hasherEntry], nil
	}
	fresh := make([]byte, hasherLength)
	_, _ = rand.Read(fresh) // It never fails.
	secret.Data = map[string][]byte{hasherEntry: fresh}
	if err := writer.Update(ctx, &secret); err != nil {
		return nil, fmt.Errorf("writing Secret %s: %w", key, err)
	}
	return fresh, nil
}
