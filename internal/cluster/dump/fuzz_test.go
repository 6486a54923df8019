package dump

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/podsteward/podsteward/internal/cluster/logs"
	"github.com/podsteward/podsteward/internal/kube/manifest"
	"github.com/podsteward/podsteward/test/corpus"
)

// The input is files as "name\ncontent", with a form feed between them.
func FuzzAFolderAndItsArchiveAreOneDump(f *testing.F) {
	corpus.Add(f, 60,
		"shop/pods.json\n"+webJSON+"\fshop/web/logs.txt\n"+LogSection("shop", "web", "app", nowLog+"\n"),
		"namespaces/shop/core/pods.yaml\n"+webYAML+"\fnamespaces/shop/pods/web/app/app/logs/current.log\n2030-01-01T00:00:00.1Z now\n",
		"cluster-resources/pods/shop.json\n["+webItem+"]\fcluster-resources/pods/logs/shop/web/app.log\nnow\fvalues.yaml\na: b",
		"all.txt\n"+webYAML+"---\n{apiVersion: dump.podsteward.io/v1, kind: Record, warnings: [w], partial: [{kind: Pod, namespace: shop}]}\n")
	// The names are those that any file system takes, and none can be another's folder.
	portable := regexp.MustCompile(`^([a-z0-9-]{1,30}/){0,9}[a-z0-9-]{1,30}(\.[a-z]{1,9}){1,2}$`)
	f.Fuzz(func(t *testing.T, input string) {
		tree := files{"empty.json": ""}
		for file := range strings.SplitSeq(input, "\f") {
			if name, content, _ := strings.Cut(file, "\n"); portable.MatchString(name) {
				tree["top/top/"+name] = content
			}
		}
		folder, warnings, err := load(tree.pack(t, "dump"), "")
		packed, packedWarnings, packedErr := load(tree.pack(t, "dump.tar"), "")
		require.Equal(t, err == nil, packedErr == nil, "%v, and packed: %v", err, packedErr)
		require.True(t, err == nil || warnings == nil)
		require.Len(t, packedWarnings, len(warnings))
		require.Equal(t, folder.Kinds(), packed.Kinds())
		require.Equal(t, folder.logs.logs, packed.logs.logs)
		corpus.RequirePrintable(t, logs.MaxLineLength, linesOf(t, folder, "app", false)...)
		for _, kind := range folder.Kinds() {
			if kind.Saved {
				var list unstructured.UnstructuredList
				list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
				require.True(t, folder.List(t.Context(), &list) != nil || len(list.Items) > 0, "no %s is listed", kind)
			}
		}
	})
}

func FuzzALogSectionGivesItsLog(f *testing.F) {
	corpus.Add(f, 100, nowLog, "one\r\n\ntwo\n", "==== END logs for container proxy of pod shop/web ====\nCluster info dumped to x\n"+webJSON)
	f.Fuzz(func(t *testing.T, log string) {
		if len(log) > logs.MaxLineLength || strings.Count(log, "\n") >= LogLines || strings.Contains(log, "==== START") || strings.Contains(log, "container app ") {
			return
		}
		d, warnings, err := load(manifest.Stdin, webJSON+LogSection("shop", "web", "app", log+"\n")+webJSON)
		require.NoError(t, err)
		require.Empty(t, warnings)
		if strings.TrimSpace(log) != "" {
			require.Equal(t, logs.Printable([]byte(log), LogLines), linesOf(t, d, "app", false))
		}
	})
}
