// Package share lets cached objects use one copy of what they have in common. What it returns must not be changed.
package share

import (
	"reflect"
	"runtime"
	"sync"
	"unique"
	"weak"
)

// String returns a copy that others may have too.
func String[S ~string](s S) S { return unique.Make(s).Value() }

// Strings returns an equal map of such strings.
func Strings(entries map[string]string) map[string]string {
	if len(entries) == 0 {
		return entries
	}
	shared := make(map[string]string, len(entries))
	for key, value := range entries {
		shared[String(key)] = String(value)
	}
	return shared
}

// Values does as package unique, for values that are not comparable. It has a weak pointer for each hash, so a value goes
// with its last user.
type Values[T any] struct{ byHash sync.Map }

// Of returns an equal value that is in use, or else this one. Values with one hash displace each other.
func (v *Values[T]) Of(value *T, hash uint64) *T {
	stored, _ := v.byHash.Load(hash)
	pointer, _ := stored.(weak.Pointer[T])
	if known := pointer.Value(); reflect.DeepEqual(known, value) {
		return known
	}
	own := weak.Make(value)
	v.byHash.Store(hash, own)
	runtime.AddCleanup(value, func(hash uint64) { v.byHash.CompareAndDelete(hash, own) }, hash)
	return value
}
