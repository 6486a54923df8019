package probe

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"
)

// ServePort is that of Serve.
const ServePort = 8080

// Serve answers every request with a word. It is what the probes' workloads run.
func Serve(ctx context.Context, word string) error {
	return Listen(ctx, ":"+strconv.Itoa(ServePort), http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, word) }))
}

// Listen serves until the context ends.
func Listen(ctx context.Context, address string, handler http.Handler) error {
	server := &http.Server{Addr: address, ReadHeaderTimeout: 5 * time.Second, Handler: handler}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if err := server.ListenAndServe(); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
