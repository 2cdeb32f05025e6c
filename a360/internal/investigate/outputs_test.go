package investigate

import (
	"strings"
	"testing"

	"example.com/rpa-mcp.git/a360/internal/controlroom"
)

func TestErrorOutput(t *testing.T) {
	for want, outputs := range map[bool][]string{
		true: {
			"sErrorMessage=The portal is down", "nErrorCount=3", "bHasError=true", "oStrErrMsg=x", "bSuccess=false", "sStatus=FAILED",
			"sResult=Error: no rows", "result{status}=Fehler beim Login", "sOut=java.io.IOException: x", "sStatus=Login failed", `sReply={"status":"error"}`,
		},
		false: {
			"sErrorMessage=", "sError=None", "nErrors=0", "bHasError=false", "bSuccess=true", "sErrorLogPath=C:\\logs\\errors.txt", "sErrorEmail=ops@example.com",
			"sSummary=Processed 40, failed 0", "sSummary=Failed: 0", "sStatus=No errors", "sCustomer=Terry Ferry", "sOverride=yes", "bCached=false", "sBook=false",
		},
	} {
		for _, output := range outputs {
			name, text, _ := strings.Cut(output, "=")
			if _, got := ErrorOutput([]controlroom.Output{{Name: name, Text: text}}); got != want {
				t.Errorf("%s: got %t", output, got)
			}
		}
	}
}
