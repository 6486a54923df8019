package probe

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/podsteward/podsteward/checkclient"
	"github.com/podsteward/podsteward/internal/check"
	"github.com/podsteward/podsteward/internal/check/resident"
)

// Operator is a probe's client for it.
type Operator struct {
	url, uuid string
	client    *http.Client
}

// NewOperator takes the URL for reports, and the pod's credential.
func NewOperator(url, uuid string) *Operator {
	// A proxy that a preset names is for the targets. A replica that has gone without a word must not hold up the runner.
	return &Operator{url, uuid, &http.Client{Timeout: 15 * time.Second, Transport: &http.Transport{
		DialContext: (&net.Dialer{Timeout: 3 * time.Second}).DialContext, IdleConnTimeout: 30 * time.Second,
	}}}
}

var errNoOperator = errors.New("the operator, which has the Services, does not answer; is it up, and may this pod reach its port 8082?")

// A refusalError is the operator's last word.
type refusalError string

func (r refusalError) Error() string { return string(r) }

// Targets returns those of a services probe. It tries for as long as it may, since a replica may be leaving.
func (o *Operator) Targets(ctx context.Context, name string) (targets []check.Target, err error) {
	waited := wait.PollUntilContextCancel(ctx, 500*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		targets, err = post[[]check.Target](ctx, o, check.TargetsPath+"?check="+url.QueryEscape(name), nil)
		return err == nil || errors.As(err, new(refusalError)), nil
	})
	if waited != nil {
		return nil, fmt.Errorf("%w (%w)", errNoOperator, cmp.Or(err, waited))
	}
	return targets, err
}

// Exchange sends a runner's message.
func (o *Operator) Exchange(ctx context.Context, message resident.Message) (resident.Orders, error) {
	body, err := json.Marshal(message)
	if err != nil {
		return resident.Orders{}, err
	}
	return post[resident.Orders](ctx, o, resident.Path, body)
}

func post[Answer any](ctx context.Context, o *Operator, path string, body []byte) (answer Answer, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, o.url+path, bytes.NewReader(body))
	if err != nil {
		return answer, err
	}
	request.Header.Set(checkclient.UUIDHeader, o.uuid)
	response, err := o.client.Do(request)
	if err != nil {
		return answer, err
	}
	defer response.Body.Close() //nolint:errcheck // It is only read.
	content, err := io.ReadAll(response.Body)
	if err != nil {
		return answer, err
	}
	if response.StatusCode == http.StatusUnprocessableEntity {
		return answer, refusalError(strings.TrimSpace(string(content)))
	} else if response.StatusCode != http.StatusOK {
		return answer, fmt.Errorf("%s: %s", response.Status, strings.TrimSpace(string(content)))
	}
	err = json.Unmarshal(content, &answer)
	return answer, err
}
