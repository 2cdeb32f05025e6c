package columnar

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestRows(t *testing.T) {
	type row struct {
		ID    int    `json:"id"`
		Note  string `json:"note,omitempty"`
		Never string `json:"never,omitempty"`
		Done  bool   `json:"done"`
	}
	for want, rows := range map[string]Rows[row]{
		`[]`: {},
		`[{"id":1,"done":false},{"id":2,"done":false},{"id":3,"done":true}]`:                                    {{ID: 1}, {ID: 2}, {ID: 3, Done: true}},
		`{"columns":["id","note","done"],"data":[[1,null,false],[2,"<b>",false],[3,null,true],[4,null,false]]}`: {{ID: 1}, {ID: 2, Note: "<b>"}, {ID: 3, Done: true}, {ID: 4}},
	} {
		got, err := encode(rows)
		if err != nil || strings.TrimSpace(string(got)) != want {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
		var back Rows[row]
		if err := json.Unmarshal(got, &back); err != nil || !cmp.Equal(rows, back) {
			t.Errorf("%s read back as %v, %v", got, back, err)
		}
	}
	if _, err := encode(Rows[int]{1, 2, 3, 4}); err == nil {
		t.Error("rows that are not objects were accepted")
	}
}
