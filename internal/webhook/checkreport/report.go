// Package checkreport takes the reports of checkers, in Kuberhealthy's format, and answers podsteward's own probes.
// Every replica serves it.
package checkreport

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/check"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/publish"
)

// MaxReport is the size of the largest report.
const MaxReport = 64 << 10

// Reports stores each report in the status of its check.
type Reports struct {
	Client, Live client.Reader
	Publisher    *publish.Publisher
	Clock        clock.PassiveClock
}

// A refusal is an answer other than 200.
type refusal struct {
	status  int
	message string
}

func (r *refusal) Error() string { return r.message }

var (
	// Kuberhealthy's own client takes 400 for success, so a checker whose verdict went nowhere would exit with 0.
	errUnknown = &refusal{http.StatusForbidden, "no run under way has this UUID or, without the kh-run-uuid header, this address"}
	errLate    = &refusal{http.StatusGone, "the run has ended: it timed out, or has its verdict"}
)

func (r *Reports) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	var err error
	switch request.Method {
	case http.MethodPost:
		err = r.take(w, request)
	case http.MethodGet, http.MethodHead:
		// Checkers wait for an answer to this before they begin.
		_, _ = io.WriteString(w, "POST a check's result here.\n")
	default:
		w.Header().Set("Allow", "GET, HEAD, POST")
		err = &refusal{http.StatusMethodNotAllowed, "a report must be a POST"}
	}
	refuse(w, err, "the report could not be stored: ")
}

// refuse writes an error, if there is one.
func refuse(w http.ResponseWriter, err error, prefix string) {
	if refused, ok := errors.AsType[*refusal](err); ok {
		http.Error(w, refused.message, refused.status)
	} else if err != nil {
		http.Error(w, prefix+err.Error(), http.StatusServiceUnavailable)
	}
}

func (r *Reports) take(w http.ResponseWriter, request *http.Request) error {
	arrived := r.Clock.Now()
	reasons, malformed := parse(http.MaxBytesReader(w, request.Body, MaxReport))
	pod, err := r.sender(request)
	if errors.Is(err, errUnknown) {
		r.noteMisaddressed(request)
	}
	if err != nil {
		return err
	}
	err = r.update(request.Context(), pod, func(active *v1.ActiveRun) error {
		switch reasons := check.Fit(reasons, check.UUID(pod)); {
		case active.Report != nil && malformed == nil && slices.Equal(active.Report.Errors, reasons):
			// The client did not get our first answer.
		case active.Report != nil, arrived.After(active.Deadline.Time):
			return errLate
		case malformed != nil:
			active.RefusedReport = check.Fit([]string{malformed.message}, check.UUID(pod))[0]
		default:
			active.Report = &v1.CheckReport{Time: metav1.NewTime(arrived), Errors: reasons}
		}
		return nil
	})
	if err == nil && malformed != nil {
		return malformed
	}
	return err
}

// parse returns no reasons for a check that passed. Keys may be in any case, as encoding/json has it.
func parse(body io.Reader) ([]string, *refusal) {
	content, err := io.ReadAll(body)
	if errors.As(err, new(*http.MaxBytesError)) {
		return nil, &refusal{http.StatusRequestEntityTooLarge, fmt.Sprintf("it is larger than %d KiB", MaxReport>>10)}
	}
	var report struct {
		OK     bool
		Errors []string
	}
	if err == nil {
		err = json.Unmarshal(bytes.TrimPrefix(content, []byte("\ufeff")), &report)
	}
	if err != nil {
		return nil, &refusal{http.StatusBadRequest, `it must be JSON such as {"OK": false, "Errors": ["why"]}: ` + text.Bound(err.Error(), 200)}
	}
	reasons := slices.DeleteFunc(report.Errors, func(reason string) bool { return strings.TrimSpace(reason) == "" })
	if !report.OK && len(reasons) == 0 {
		return nil, &refusal{http.StatusBadRequest, `it must have "OK": true, or at least one text in "Errors"`}
	}
	return reasons, nil
}

// update changes the run that a pod belongs to, if that is still active.
func (r *Reports) update(ctx context.Context, pod *corev1.Pod, change func(*v1.ActiveRun) error) error {
	controller := metav1.GetControllerOfNoCopy(pod)
	if pod.Labels[v1.RunnerLabel] != "" {
		return errUnknown
	}
	c := &v1.SyntheticCheck{ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: controller.Name}}
	err := r.Publisher.Amend(ctx, c, func() error {
		active := c.Status.Active
		if c.UID != controller.UID || active == nil || active.Pod != pod.Name || (active.PodUID != "" && active.PodUID != pod.UID) {
			return errLate
		}
		active.PodUID = pod.UID
		return change(active)
	})
	if apierrors.IsNotFound(err) {
		return errLate
	}
	return err
}
