// Package files measures the commands that read a long dump. It needs no API server. Run it with make bench-files.
package files

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

const (
	binary            = "../../../bin/podsteward"
	podsPerDeployment = 10
	podsPerNamespace  = 150
)

var size = flag.Int("mebibytes", 1024, "The size of each dump")

// A layout is the text around and between the pods, and how one is printed.
type layout struct {
	start, between, end string
	encode              func(pod any) ([]byte, error)
}

var (
	jsonList = layout{
		"{\n    \"apiVersion\": \"v1\",\n    \"items\": [\n        ", ",\n        ", "\n    ],\n    \"kind\": \"List\"\n}\n",
		func(pod any) ([]byte, error) { return json.MarshalIndent(pod, "        ", "    ") },
	}
	yamlList      = layout{"apiVersion: v1\nitems:\n", "", "kind: List\n", func(pod any) ([]byte, error) { return yaml.Marshal([]any{pod}) }}
	jsonDocuments = layout{"", "\n", "\n", func(pod any) ([]byte, error) { return json.MarshalIndent(pod, "", "    ") }}
	yamlDocuments = layout{"", "---\n", "", yaml.Marshal}
)

func BenchmarkFiles(b *testing.B) {
	for _, c := range []struct {
		name, command        string
		layout               layout
		managedFields, stdin bool
	}{
		{"json-list", "why", jsonList, false, false},
		{"json-documents-managed-stdin", "why", jsonDocuments, true, true},
		{"yaml-list-stdin", "why", yamlList, false, true},
		{"yaml-documents-managed", "why", yamlDocuments, true, false},
		{"audit-json-list", "owners audit", jsonList, false, false},
	} {
		b.Run(c.name, func(b *testing.B) {
			file, err := os.Create(filepath.Join(b.TempDir(), "dump"))
			require.NoError(b, err)
			defer file.Close() //nolint:errcheck // It is thrown away.
			pods := writeDump(b, file, c.layout, c.managedFields)
			_, err = file.Seek(0, io.SeekStart)
			require.NoError(b, err)

			cmd := exec.CommandContext(b.Context(), binary, append(strings.Fields(c.command), "-f", file.Name())...) //nolint:gosec // The table names the commands.
			if c.stdin {
				// What is not an *os.File goes through a pipe.
				cmd.Args[len(cmd.Args)-1], cmd.Stdin = "-", bufio.NewReader(file)
			}
			start := time.Now()
			output, err := cmd.CombinedOutput()
			require.NoError(b, err, string(output))
			if c.command == "why" {
				require.Contains(b, string(output), strconv.Itoa(pods))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(pods), "pods")
			b.ReportMetric(time.Since(start).Seconds(), "s")
			b.ReportMetric((cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), "cpu-s")
			// This is our own peak if that is higher, so the dump is never in our memory.
			b.ReportMetric(float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024, "peak-MiB")
		})
	}
}

// writeDump gives each pod and each workload random names and digests of its own, which do not compress.
func writeDump(b *testing.B, to io.Writer, l layout, managedFields bool) (pods int) {
	encoded, err := l.encode(template(b, managedFields))
	require.NoError(b, err)
	random := rand.New(rand.NewPCG(1, 1)) //nolint:gosec // The dump is the same each time.
	hex := func(digits int) string {
		return fmt.Sprintf("%016x%016x%016x%016x", random.Uint64(), random.Uint64(), random.Uint64(), random.Uint64())[:digits]
	}
	// The letters keep YAML from taking a value for a number.
	word := func(length int) string { return "x" + hex(length-1) }
	uid := func() string { return strings.Join([]string{word(8), hex(4), hex(4), hex(4), hex(12)}, "-") }
	out, values := bufio.NewWriter(to), map[string]string{}
	for written, before := 0, l.start; written < *size<<20; pods, before = pods+1, l.between {
		if pods%podsPerDeployment == 0 {
			values = map[string]string{
				"TEAM": fmt.Sprint("team-", pods/podsPerNamespace), "APP": "app-" + hex(8), "HASH": word(10), "OWNER": uid(), "CHECKSUM": word(64), "DIGEST": hex(64),
			}
		}
		node, created := random.IntN(5000), time.Unix(1_800_000_000+random.Int64N(5_000_000), 0).UTC()
		maps.Copy(values, map[string]string{
			"SUFFIX": fmt.Sprint(hex(4), pods%podsPerDeployment), "VOLUME": hex(5), "UID": uid(), "VERSION": word(9), "CONTAINER": hex(64),
			"NODE": fmt.Sprint("node-", node), "HOST": fmt.Sprintf("10.0.%d.%d", node/250, node%250), "IP": fmt.Sprintf("10.%d.%d.%d", 100+node/250, node%250, random.IntN(250)),
			"TIME": created.Format(time.RFC3339), "LATER": created.Add(time.Duration(random.IntN(60)) * time.Second).Format(time.RFC3339),
		})
		n, err := out.WriteString(before + os.Expand(string(encoded), func(name string) string { return values[name] }))
		require.NoError(b, err)
		written += n
	}
	_, _ = out.WriteString(l.end)
	require.NoError(b, out.Flush())
	return pods
}

func template(b *testing.B, managedFields bool) (pod map[string]any) {
	text, err := os.ReadFile("testdata/pod.yaml")
	require.NoError(b, err)
	require.NoError(b, yaml.Unmarshal(text, &pod))
	entry := func(manager, part string) map[string]any {
		return map[string]any{
			"apiVersion": "v1", "fieldsType": "FieldsV1", "manager": manager, "operation": "Update", "time": "$TIME",
			"fieldsV1": map[string]any{"f:" + part: fieldsOf(pod[part])},
		}
	}
	if managedFields {
		pod["metadata"].(map[string]any)["managedFields"] = []any{entry("kube-controller-manager", "spec"), entry("kubelet", "status")}
	}
	return pod
}

// fieldsOf has the shape and about the size of what the API server records.
func fieldsOf(value any) map[string]any {
	fields := map[string]any{}
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			fields["f:"+key] = fieldsOf(member)
		}
	case []any:
		for i, member := range value {
			fields[fmt.Sprintf(`k:{"name":"%d"}`, i)] = fieldsOf(member)
		}
	}
	return fields
}
