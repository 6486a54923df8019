// Package checkclient is for programs that run as a SyntheticCheck. It reports a result, gives the run's deadline, and
// gives the owner reference for whatever the check creates. It needs no access to the Kubernetes API.
package checkclient

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsteward/podsteward/internal/kube/owner"
)

// The variables that every container of a checker pod gets. Those that start with KH are Kuberhealthy's.
const (
	EnvReportURL = "KH_REPORTING_URL"
	EnvRunUUID   = "KH_RUN_UUID"
	EnvDeadline  = "KH_CHECK_RUN_DEADLINE"
	EnvNamespace = "KH_POD_NAMESPACE"
	EnvPodName   = "PODSTEWARD_POD_NAME"
	EnvPodUID    = "PODSTEWARD_POD_UID"
)

// UUIDHeader carries the run's UUID, which is its credential.
const UUIDHeader = "kh-run-uuid"

// ErrNotACheck means that the program is not running in a checker pod.
var ErrNotACheck = errors.New("this is not the pod of a SyntheticCheck")

func variable(name string) (string, error) {
	if value := os.Getenv(name); value != "" {
		return value, nil
	}
	return "", fmt.Errorf("%w: %s is not set", ErrNotACheck, name)
}

// Deadline returns when the run times out.
func Deadline() (time.Time, error) {
	value, err := variable(EnvDeadline)
	if err != nil {
		return time.Time{}, err
	}
	seconds, err := strconv.ParseInt(value, 10, 64)
	if err != nil {
		return time.Time{}, fmt.Errorf("%s: %w", EnvDeadline, err)
	}
	return time.Unix(seconds, 0), nil
}

// Namespace returns that of the checker pod.
func Namespace() (string, error) { return variable(EnvNamespace) }

// OwnerReference returns a reference to the checker pod. An object in the same namespace that has it is deleted with the
// pod, however the run ends. Do not use it in another namespace: the object would be deleted at once.
func OwnerReference() (metav1.OwnerReference, error) {
	name, nameErr := variable(EnvPodName)
	uid, uidErr := variable(EnvPodUID)
	if err := errors.Join(nameErr, uidErr); err != nil {
		return metav1.OwnerReference{}, err
	}
	return owner.ControllerRef(schema.GroupVersionKind{Version: "v1", Kind: "Pod"}, &metav1.ObjectMeta{Name: name, UID: types.UID(uid)}), nil
}

// ReportSuccess reports that the check has passed. It returns nil once that is stored.
func ReportSuccess(ctx context.Context) error { return report(ctx, []string{}) }

// ReportFailure reports that the check has failed, and why. It returns nil once that is stored.
func ReportFailure(ctx context.Context, reasons ...string) error {
	reasons = slices.DeleteFunc(slices.Clone(reasons), func(reason string) bool { return strings.TrimSpace(reason) == "" })
	if len(reasons) == 0 {
		reasons = []string{"the check failed, and gave no reason"}
	}
	return report(ctx, reasons)
}

const (
	tryFor     = time.Minute
	eachTry    = 15 * time.Second
	firstPause = 100 * time.Millisecond
	maxPause   = 2 * time.Second
)

// report tries again for a minute while the operator cannot be reached, but not after a refusal.
func report(ctx context.Context, reasons []string) error {
	url, urlErr := variable(EnvReportURL)
	uuid, uuidErr := variable(EnvRunUUID)
	body, err := json.Marshal(struct {
		OK     bool
		Errors []string
	}{len(reasons) == 0, reasons})
	if err := errors.Join(urlErr, uuidErr, err); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, tryFor)
	defer cancel()
	for pause := firstPause; ; pause = min(2*pause, maxPause) {
		again, err := post(ctx, url, uuid, body)
		if !again {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(pause):
		}
	}
}

func post(ctx context.Context, url, uuid string, body []byte) (again bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, eachTry)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return false, fmt.Errorf("%s: %w", EnvReportURL, err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set(UUIDHeader, uuid)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return true, fmt.Errorf("reporting: %w", err)
	}
	defer response.Body.Close() //nolint:errcheck // It is only read.
	if response.StatusCode == http.StatusOK {
		return false, nil
	}
	reason, _ := io.ReadAll(io.LimitReader(response.Body, 1024))
	return response.StatusCode >= http.StatusInternalServerError, fmt.Errorf("the report was answered with %s: %s", response.Status, bytes.TrimSpace(reason))
}
