// Package list reads long lists a page at a time, so that only one page is ever in memory.
package list

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const pageSize = 500

// Each visits the items of a list, which are of type T. The blank list only says what to ask for.
func Each[T client.Object](ctx context.Context, from client.Reader, blank client.ObjectList, visit func(T) error, options ...client.ListOption) error {
	for next := ""; ; {
		page, _ := blank.DeepCopyObject().(client.ObjectList)
		if err := from.List(ctx, page, append(slices.Clip(options), client.Limit(pageSize), client.Continue(next))...); err != nil {
			return err
		}
		err := meta.EachListItem(page, func(object runtime.Object) error {
			item, _ := object.(T)
			return visit(item)
		})
		next = page.GetContinue()
		if err != nil || next == "" {
			return err
		}
	}
}
