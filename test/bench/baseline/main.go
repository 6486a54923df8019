// Command baseline is what the operator is compared with. It prints one line once it is ready.
//
//	baseline cache          a controller-runtime manager that caches pods, with every default
//	baseline webhook PATCH  a webhook that answers each review with the same patch; the line is its client configuration
package main

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"

	"github.com/go-logr/logr"
	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

func main() {
	ctx := ctrl.SetupSignalHandler()
	var err error
	switch args := os.Args[1:]; {
	case len(args) == 1 && args[0] == "cache":
		err = cachePods(ctx)
	case len(args) == 2 && args[0] == "webhook":
		err = servePatch(ctx, []byte(args[1]))
	default:
		log.Fatal("usage: baseline cache | baseline webhook PATCH")
	}
	if err != nil {
		log.Fatal(err)
	}
}

func cachePods(ctx context.Context) error {
	ctrl.SetLogger(logr.Discard())
	m, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{Metrics: metricsserver.Options{BindAddress: "0"}})
	if err != nil {
		return err
	}
	err = m.Add(manager.RunnableFunc(func(ctx context.Context) error {
		_, err := m.GetCache().GetInformer(ctx, &corev1.Pod{})
		fmt.Println("synced")
		return err
	}))
	if err != nil {
		return err
	}
	return m.Start(ctx)
}

// tokenVolume is the one word in which the patches of two pods differ.
var tokenVolume = regexp.MustCompile(`kube-api-access-\w+`)

func servePatch(ctx context.Context, patch []byte) error {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		if json.NewDecoder(r.Body).Decode(&review) != nil || review.Request == nil {
			http.Error(w, "not a review", http.StatusBadRequest)
			return
		}
		own := tokenVolume.Find(review.Request.Object.Raw)
		review.Request, review.Response = nil, &admissionv1.AdmissionResponse{
			UID: review.Request.UID, Allowed: true, PatchType: new(admissionv1.PatchTypeJSONPatch), Patch: tokenVolume.ReplaceAllLiteral(patch, own),
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(review)
	}))
	defer server.Close()
	err := json.NewEncoder(os.Stdout).Encode(registrationv1.WebhookClientConfig{
		URL: &server.URL, CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
	})
	<-ctx.Done()
	return err
}
