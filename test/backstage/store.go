// Package backstage reaches behind the API server of a test cluster, to its etcd and its audit log.
package backstage

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"golang.org/x/sync/errgroup"
)

// putsAtOnce lets writes share a flush to disk.
const putsAtOnce = 16

var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: putsAtOnce}}

// Store is the URL of an etcd. It is spoken to through its JSON gateway, which spares the module etcd's client and gRPC.
type Store string

// Entry is a key, and an object as the API server has encoded it.
type Entry struct {
	Key   []byte `json:"key"`
	Value []byte `json:"value,omitempty"`
}

type keys struct {
	Key      []byte `json:"key"`
	End      []byte `json:"range_end,omitempty"`
	Previous bool   `json:"prev_kv,omitempty"`
}

// call gives each message of the answer to visit.
func call[Request, Reply any](ctx context.Context, s Store, path string, content Request, visit func(Reply) error) error {
	encoded, err := json.Marshal(content)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, string(s)+"/v3/"+path, bytes.NewReader(encoded))
	if err != nil {
		return err
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close() //nolint:errcheck // Nothing was written.
	if response.StatusCode != http.StatusOK {
		why, _ := io.ReadAll(response.Body)
		return fmt.Errorf("etcd refused %s: %s", path, why)
	}
	for decoder := json.NewDecoder(response.Body); decoder.More(); {
		var reply Reply
		if err := decoder.Decode(&reply); err != nil {
			return err
		}
		if err := visit(reply); err != nil {
			return err
		}
	}
	return nil
}

// Get returns the entry with a key.
func (s Store) Get(ctx context.Context, key string) (entry Entry, err error) {
	err = call(ctx, s, "kv/range", keys{Key: []byte(key)}, func(reply struct{ KVs []Entry }) error {
		if len(reply.KVs) == 0 {
			return fmt.Errorf("etcd has no %s", key)
		}
		entry = reply.KVs[0]
		return nil
	})
	return entry, err
}

// Put writes entries in any order, which the API server's watchers then see as any other write. It uses no transaction: a watcher
// that resumes would miss the rest of the writes that share a revision.
func (s Store) Put(ctx context.Context, entries []Entry) error {
	return writeEach(ctx, s, "kv/put", entries, func(entry Entry) Entry { return entry })
}

// Delete removes entries likewise.
func (s Store) Delete(ctx context.Context, entries []Entry) error {
	return writeEach(ctx, s, "kv/deleterange", entries, func(entry Entry) keys { return keys{Key: entry.Key} })
}

func writeEach[Request any](ctx context.Context, s Store, path string, entries []Entry, request func(Entry) Request) error {
	var writes errgroup.Group
	writes.SetLimit(putsAtOnce)
	for _, entry := range entries {
		writes.Go(func() error { return call(ctx, s, path, request(entry), func(struct{}) error { return nil }) })
	}
	return writes.Wait()
}

// Change is one write. An object that was created has no Before, and one that was deleted no After.
type Change struct {
	Key           string
	Before, After []byte
}

// Follow calls ready, and then visit with each later write below a prefix. Unlike a watch through the API server, that
// is one order for all kinds, and has no gap when the API server restarts.
func (s Store) Follow(ctx context.Context, prefix string, ready func(), visit func(Change) error) error {
	type reply struct {
		Result struct {
			Created, Canceled bool
			Events            []struct {
				KV       Entry
				Previous Entry `json:"prev_kv"`
			}
		}
	}
	// Zero follows the slash that a prefix ends with.
	watched := keys{Key: []byte(prefix), End: []byte(strings.TrimSuffix(prefix, "/") + "0"), Previous: true}
	err := call(ctx, s, "watch", map[string]keys{"create_request": watched}, func(r reply) (err error) {
		if r.Result.Canceled {
			return errors.New("etcd cancelled the watch")
		} else if r.Result.Created {
			ready()
		}
		for _, e := range r.Result.Events {
			err = errors.Join(err, visit(Change{Key: string(e.KV.Key), Before: e.Previous.Value, After: e.KV.Value}))
		}
		return err
	})
	if err == nil {
		err = errors.New("the watch of etcd has ended")
	}
	return err
}
