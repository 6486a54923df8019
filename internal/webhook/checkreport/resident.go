package checkreport

import (
	"context"
	"encoding/json"
	"net/http"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/checkclient"
	"github.com/podsteward/podsteward/internal/check"
	"github.com/podsteward/podsteward/internal/check/resident"
	"github.com/podsteward/podsteward/internal/cluster/runner"
)

// writesAtOnce is for the checks of one message.
const writesAtOnce = 8

// Resident takes the messages of resident runners.
func (r *Reports) Resident() http.Handler { return answering(r, r.exchange) }

// answering serves our own probes, which always send their UUID.
func answering[Answer any](r *Reports, answer func(*http.Request, *corev1.Pod) (Answer, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		if request.Header.Get(checkclient.UUIDHeader) == "" {
			http.Error(w, "the kh-run-uuid header is missing", http.StatusForbidden)
			return
		}
		request.Body = http.MaxBytesReader(w, request.Body, resident.MaxMessage)
		var content Answer
		pod, err := r.sender(request)
		if err == nil {
			content, err = answer(request, pod)
		}
		if err != nil {
			refuse(w, err, "")
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(content)
	}
}

func (r *Reports) exchange(request *http.Request, pod *corev1.Pod) (resident.Orders, error) {
	ctx, from := request.Context(), resident.Sender{Key: pod.Labels[v1.RunnerLabel], Pod: pod.Name, Node: pod.Spec.NodeName, UUID: check.UUID(pod)}
	var message resident.Message
	if from.Key == "" {
		return resident.Orders{}, &refusal{http.StatusForbidden, "this UUID is no resident runner's"}
	} else if err := json.NewDecoder(request.Body).Decode(&message); err != nil || len(message.Reports) > resident.MaxReports {
		return resident.Orders{}, &refusal{http.StatusBadRequest, "this is no runner's message"}
	}
	var writes errgroup.Group
	writes.SetLimit(writesAtOnce)
	for _, report := range message.Reports {
		writes.Go(func() error { return r.record(ctx, pod.Namespace, from, report) })
	}
	// The runner sends all of them again, and what is stored already is passed over.
	if err := writes.Wait(); err != nil {
		return resident.Orders{}, err
	}
	// One that is leaving has its last results taken, and leaves the checks to its successor.
	var checks []v1.SyntheticCheck
	var err error
	if pod.DeletionTimestamp == nil {
		checks, err = runner.ChecksOf(ctx, r.Client, pod.Namespace, from.Key)
	}
	return resident.OrdersFor(checks, message.Revision, r.Clock.Now()), err
}

func (r *Reports) record(ctx context.Context, namespace string, from resident.Sender, report resident.Report) error {
	c := &v1.SyntheticCheck{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: report.Name}}
	return client.IgnoreNotFound(r.Publisher.AmendCheck(ctx, c, func() { resident.Record(c, from, report, r.Clock.Now()) }))
}
