package dryrun

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// MayCreatePods says why a user cannot try pods in a namespace. Asking once spares the audit log a forbidden request
// for every workload, and keeps that answer apart from admission's.
func MayCreatePods(ctx context.Context, c client.Writer, namespace string) error {
	review := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{
		ResourceAttributes: &authorizationv1.ResourceAttributes{Namespace: namespace, Verb: "create", Resource: "pods"},
	}}
	if err := c.Create(ctx, review); err != nil {
		return fmt.Errorf("it is not known whether you may create pods: %w", err)
	}
	if !review.Status.Allowed {
		return errors.New("a dry run takes the right to create pods in its namespace")
	}
	return nil
}

// IsRefusal tells admission's answer from a fault on the way to it.
func IsRefusal(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	return ok && slices.Contains([]int32{http.StatusBadRequest, http.StatusForbidden, http.StatusUnprocessableEntity}, status.ErrStatus.Code)
}
