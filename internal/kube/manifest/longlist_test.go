package manifest

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
)

// bulk makes a list of three items long, with lines that come in pieces.
var bulk = strings.Repeat("x", longDocument*2/3)

// threeItems puts the item's number for each # in it.
func threeItems(item, separator string) string {
	return strings.Join([]string{strings.ReplaceAll(item, "#", "0"), strings.ReplaceAll(item, "#", "1"), strings.ReplaceAll(item, "#", "2")}, separator)
}

var (
	yamlItem  = "- apiVersion: v1\n  kind: Pod\n  metadata: {name: p#}\n  data: " + bulk + "\n"
	jsonItem  = `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p#"}, "data": "` + bulk + `"}`
	yamlItems = "apiVersion: v1\nitems:\n" + threeItems(yamlItem, "")
	jsonItems = "{\n  \"apiVersion\": \"v1\",\n  \"items\": [\n" + threeItems(jsonItem, ",\n")
)

func TestALongListGivesTheSameObjectsHoweverItIsWritten(t *testing.T) {
	typedYAML, typedJSON := threeItems("- metadata: {name: p#}\n  data: "+bulk+"\n", ""), threeItems(`{"metadata": {"name": "p#"}, "data": "`+bulk+`"}`, ",")
	for name, content := range map[string]string{
		"YAML":                    yamlItems + "kind: List\n",
		"YAML with CRLF":          strings.ReplaceAll(yamlItems+"kind: List\n", "\n", "\r\n"),
		"YAML, indented":          "kind: List\napiVersion: v1\nitems: # pods\n\n" + threeItems("  - apiVersion: v1\n\n    kind: Pod\n    metadata: {name: p#}\n    data: "+bulk+"\n", "# next\n"),
		"YAML, typed":             "apiVersion: v1\nitems:\n" + typedYAML + "kind: PodList\n",
		"YAML, typed, kind first": "kind: PodList\nitems:\n" + typedYAML + "apiVersion: v1\n",
		"YAML, shared anchor":     strings.Replace(strings.Replace(yamlItems, "p1}\n  data:", "p1}\n  data: &d", 1), "p2}\n  data: "+bulk, "p2}\n  data: *d", 1) + "kind: List\n",
		"YAML, anchor before":     "kind: List\nx: &v v1\n" + strings.ReplaceAll(yamlItems, "v1", "*v"),
		"YAML, flow":              "{apiVersion: v1, kind: PodList, items: [" + typedJSON + "]}",
		"JSON":                    jsonItems + "\n],\n\"kind\": \"List\"}",
		"JSON, typed":             `{"apiVersion": "v1", "items": [` + typedJSON + `], "kind": "PodList"}`,
		"JSON, typed, kind first": `{"kind": "PodList", "apiVersion": "v1", "items": [` + typedJSON + `]}`,
		"JSON array":              "[" + threeItems(jsonItem, ",") + "]",
		"JSON in a row":           threeItems(jsonItem, "\n"),
	} {
		t.Run(name, func(t *testing.T) {
			objects, err := Parse("f", []byte(content+"\n---\n"+podYAML))
			require.NoError(t, err)
			var names []string
			for _, object := range objects {
				names = append(names, object.APIVersion+" "+object.Describe())
			}
			require.Equal(t, []string{"v1 Pod/p0", "v1 Pod/p1", "v1 Pod/p2", "v1 Pod/a"}, names)
			require.True(t, bytes.Contains(objects[2].JSON, []byte(`"`+bulk+`"`)))
			require.Equal(t, strings.Count(content, "\n")+3, objects[3].Position.Line)
		})
	}
}

func TestItemsAreVisitedBeforeTheirListEnds(t *testing.T) {
	broken := errors.New("the pipe broke")
	for _, content := range []string{yamlItems, jsonItems} {
		var names []string
		err := Scan("f", io.MultiReader(strings.NewReader(content), iotest.ErrReader(broken)), func(object *Object) { names = append(names, object.Name) })
		require.ErrorIs(t, err, broken)
		require.Subset(t, names, []string{"p0", "p1"})
	}
}

func TestMistakesInALongListNameTheirLine(t *testing.T) {
	for want, content := range map[string]string{
		"f:1: it has the items of a List, but not its kind":    yamlItems,
		`f:16: invalid YAML: key "apiVersion" already set`:     yamlItems + "kind: List\n" + "apiVersion: v1\n",
		"f:13: invalid YAML: mapping values are not allowed":   strings.Replace(yamlItems, "{name: p2}", "a: b", 1) + "kind: List\n",
		"f:11: the Pod has no apiVersion (item 3 of the list)": strings.Replace(yamlItems, bulk+"\n- apiVersion: v1\n  kind: Pod\n  metadata: {name: p2}", bulk+"\n- kind: Pod", 1) + "kind: List\n",
		"f:6: invalid JSON: unexpected EOF":                    jsonItems,
		"f:7: invalid JSON: it allows no comments":             jsonItems + ",\n// more\n]}",
	} {
		_, err := Parse("f", []byte(content))
		require.ErrorContains(t, err, want)
	}
}

func TestAnotherKindKeepsItsItems(t *testing.T) {
	for _, items := range []string{`[{"a":12345678901234567890}]`, `{"items":[1]}`, `"text"`, `[]`} {
		objects, err := Parse("f", []byte(`{"apiVersion": "a/v1", "items": `+items+`, "kind": "Cart"}`))
		require.NoError(t, err)
		require.Equal(t, `{"apiVersion":"a/v1","items":`+items+`,"kind":"Cart"}`, string(objects[0].JSON))
	}
}

func TestNestedListsDoNotCopyTheirItems(t *testing.T) {
	value := []byte(strings.Repeat(`{"apiVersion": "v1", "kind": "List", "items": [`, 90) + podJSON + strings.Repeat("]}", 90))
	objects, err := Append(nil, Position{"f", 1}, value)
	require.NoError(t, err)
	require.Same(t, &value[bytes.Index(value, []byte(podJSON))], &objects[0].JSON[0])
}
