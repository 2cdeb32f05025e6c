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
			"sSummary=Processed 40, 3 failed", "sResult=Processed: 10, Errors: 4", "sStatus=Falha", "sStatus=NG", `sReply={"success": false}`,
		},
		false: {
			"sErrorMessage=", "sError=None", "nErrors=0", "bHasError=false", "bSuccess=true", "sErrorLogPath=C:\\logs\\errors.txt", "sErrorEmail=ops@example.com",
			"sSummary=Processed 40, failed 0", "sSummary=Failed: 0", "sStatus=No errors", "sCustomer=Terry Ferry", "sOverride=yes", "bCached=false", "sBook=false",
			"sResult=Exception report generated", "sErrorMsg=Nenhum erro", "sErrorMessage=なし", "sSummary=12 posted, 0 failed", "sStatus=Processed 10 errors 0",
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
