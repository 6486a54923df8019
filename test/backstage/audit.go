package backstage

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The users as which two of Kubernetes' controllers act.
const (
	DeploymentController  = "system:serviceaccount:kube-system:deployment-controller"
	StatefulSetController = "system:serviceaccount:kube-system:statefulset-controller"
)

// Request is one in the audit log.
type Request struct {
	AuditID        string
	User           struct{ Username string }
	Verb           string
	RequestURI     string
	ObjectRef      struct{ Resource, Subresource, Namespace, Name string }
	ResponseStatus struct{ Code int }
	Received       time.Time `json:"requestReceivedTimestamp"`
	// RequestObject is there for the deletion or eviction of a pod.
	RequestObject struct {
		metav1.DeleteOptions
		Eviction *metav1.DeleteOptions `json:"deleteOptions"`
	}
}

// Options returns those of a deletion or an eviction.
func (r Request) Options() *metav1.DeleteOptions {
	return cmp.Or(r.RequestObject.Eviction, &r.RequestObject.DeleteOptions)
}

// Writes reports whether the request is of a kind that changes something, though it may have failed.
func (r Request) Writes() bool {
	return r.Verb != "get" && r.Verb != "list" && r.Verb != "watch" && !strings.Contains(r.RequestURI, "dryRun=") && len(r.Options().DryRun) == 0
}

// Requests reads the operator's from an audit log that was kept by test/cluster/config/audit.yaml. A request that the
// API server died over has no status code.
func Requests(path string) ([]Request, error) {
	return RequestsBy(path, func(user string) bool { return user != DeploymentController && user != StatefulSetController })
}

// RequestsBy is Requests for other users.
func RequestsBy(path string, wanted func(user string) bool) ([]Request, error) {
	log, err := os.ReadFile(path) //nolint:gosec // The tests name the file.
	var requests []Request
	places := map[string]int{}
	for line := range bytes.Lines(log) {
		var r Request
		// The last line may be half written.
		if json.Unmarshal(line, &r) != nil || !wanted(r.User.Username) {
			continue
		}
		if at, seen := places[r.AuditID]; seen {
			requests[at] = r
		} else {
			places[r.AuditID], requests = len(requests), append(requests, r)
		}
	}
	return requests, err
}
