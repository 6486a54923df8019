// Package logs reads the end of a container's log.
package logs

import (
	"context"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/podsteward/podsteward/internal/kube/text"
)

const (
	maxLines      = 10
	maxLineLength = 300
	maxBytes      = 256 << 10
	// A kubelet that is down must not hold up the answer.
	timeout = 5 * time.Second
)

// Reader reads through the API server.
type Reader struct{ Pods corev1client.PodsGetter }

// Tail returns the last lines of a container's present or previous run, printable and bounded.
func (r Reader) Tail(ctx context.Context, namespace, pod, container string, previous bool) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	log, err := r.Pods.Pods(namespace).GetLogs(pod, &corev1.PodLogOptions{
		Container: container, Previous: previous, TailLines: new(int64(maxLines)), LimitBytes: new(int64(maxBytes)),
	}).Do(ctx).Raw()
	// The kubelet says so in place of a log that it has removed.
	if err != nil || strings.HasPrefix(string(log), "unable to retrieve container logs for ") {
		return nil, err
	}
	var lines []string
	for line := range strings.Lines(strings.TrimSpace(string(log))) {
		line = strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    ")
		lines = append(lines, text.Abridge(text.Printable(line), maxLineLength))
	}
	return lines[max(len(lines)-maxLines, 0):], nil
}
