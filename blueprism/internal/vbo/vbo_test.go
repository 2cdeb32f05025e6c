package vbo_test

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/dotnet"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/rehearsal"
	"example.com/rpa-mcp.git/blueprism/internal/scratch"
	"example.com/rpa-mcp.git/blueprism/internal/trial"
	"example.com/rpa-mcp.git/blueprism/internal/vbo"
)

// robot calls the standard objects of one session.
type robot struct {
	*vbo.Objects
	t        *testing.T
	warnings []string
}

func newRobot(t *testing.T, locale string) *robot {
	culture, _ := dotnet.CultureNamed(locale)
	clock := rehearsal.NewVirtualClock(time.Date(2026, 5, 14, 9, 30, 0, 0, time.FixedZone("", 2*3600)))
	r := &robot{t: t}
	r.Objects = &vbo.Objects{
		Locale: &expr.Locale{Culture: culture, Zone: clock.Now().Location(), Doubt: func(text string) { r.warnings = append(r.warnings, text) }},
		Files:  &scratch.Folder{Dir: t.TempDir(), Now: clock.Now},
		Now:    clock.Now,
	}
	t.Cleanup(r.Close)
	return r
}

// play runs lines of the form "Action | inputs | want". The inputs are a JSON
// object. Want is a part of the outputs as JSON, or "!" and a part of the error.
// In both, a single quote stands for a double one.
func (r *robot) play(object, script string) {
	r.t.Helper()
	for line := range strings.Lines(strings.TrimSpace(script)) {
		parts := strings.Split(strings.TrimSpace(strings.NewReplacer("'", `"`, "’", "'").Replace(line)), " | ")
		var given trial.Members
		if err := json.Unmarshal([]byte(parts[1]), &given); err != nil {
			r.t.Fatalf("%s: %v", line, err)
		}
		in := vbo.Values{}
		for name, raw := range given {
			in[name], _ = trial.ValueOf(raw)
		}
		outputs, err := r.Call(r.t.Context(), object, parts[0], in)
		shown := trial.Members{}
		for name, value := range outputs {
			shown[name], _ = trial.Shown(value, 100, func(text string) string { return text })
		}
		var got strings.Builder
		encoder := json.NewEncoder(&got)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(shown)
		want, wantsError := strings.CutPrefix(parts[2], "!")
		if err != nil {
			got.WriteString(err.Error())
		}
		if wantsError != (err != nil) || !strings.Contains(got.String(), want) {
			r.t.Errorf("%s %s\n got %s\nwant %s", parts[0], parts[1], strings.TrimSpace(got.String()), parts[2])
		}
	}
}

func TestCollectionManipulation(t *testing.T) {
	const rows = `[{'K':'b','N':2},{'K':'A','N':10},{'K':'b','N':2}]`
	newRobot(t, "en-GB").play(catalog.CollectionManipulation, strings.ReplaceAll(`
Filter Collection | {'Collection In':ROWS,'Filter':'K = ’a’ OR N < 0'} | [{'K':'A','N':'10'}]
Filter Collection | {'Collection In':ROWS,'Filter':'N > 0'} | [{'K':'b','N':'2'},{'K':'b','N':'2'},{'K':'A','N':'10'}]
Filter Collection | {'Collection In':ROWS,'Filter':'M = 1'} | !cannot find column [M]
Filter Collection | {'Collection In':ROWS,'Filter':'K'} | !Boolean
Filter Collection | {'Collection In':ROWS,'Filter':'N > StDev(N)'} | !unsupported
Sort Collection | {'Collection':ROWS,'Sort Field':'N','Ascending Order':false} | [{'K':'A','N':'10'},{'K':'b'
Sort Collection | {'Collection':ROWS,'Sort Field':'M'} | 'Sorted Collection':[],'Success':'False'
Append Rows to Collection | {'Main Collection':[{'N':1,'K':'z'}],'Collection to Append':[{'K':'y','N':2}]} | [{'N':'1','K':'z'},{'N':'2','K':'y'}]
Append Rows to Collection | {'Collection to Append':[{'K':'y'}]} | [{'K':'y'}]
Append Rows to Collection | {'Main Collection':[{'N':1}],'Collection to Append':[{'N':'1'}]} | !System Exception: The data types
Read Collection Field | {'Collection':[{'D:date':'2026-03-07'}],'Row Index':0,'Field Name':'d'} | '07/03/2026'
Read Collection Field | {'Collection':ROWS,'Row Index':3,'Field Name':'K'} | !outside of the valid range
Set Collection Field | {'Collection':ROWS,'Row Index':1,'Field Name':'N','New Value':'7.5'} | {'K':'A','N':'7.5'},{'K':'b','N':'2'}]
Set Collection Field | {'Collection':ROWS,'Row Index':1,'Field Name':'N','New Value':'x'} | !store <x>
Append Field (Text) | {'Collection':[{'K':'a'}],'Field Name':'T','Value':'v'} | [{'K':'a','T':'v'}]
Append Field (Number) | {'Collection':[{'K':'a'}],'Field Name':'T'} | [{'K':'a','T':'0'}]
Append Calculated Field | {'Collection':[{'N':2}],'Field Name':'T','Expression':'N * 1.5','Data Type':'Number'} | [{'N':'2','T':'3'}]
Add Fields To Collection | {'Input Collection':[{'K':'a'}],'Fields':[{'Field Name':'F','Data Type':'flag'}]} | [{'K':'a','F':'False'}]
Get Collection Fields | {'Input Collection':[{'K':'a','D:date':null}]} | [{'Field Name':'K','Data Type':'text'},{'Field Name':'D','Data Type':'datetime'}]
Rename Field | {'Collection In':[{'K':'a'}],'Field Name':'K','New Name':'L'} | [{'L':'a'}]
Rename Field | {'Collection In':ROWS,'Field Name':'K','New Name':'N'} | !already belongs
Rename Collection Fields | {'Main Collection':[{'K':'a'}],'New Headers':[{'K':' L '}]} | [{'L':'a'}]
Delete Field | {'Collection In':[{'K':'a','N':1}],'Field Name':'k'} | [{'K':'a','N':'1'}]
Delete Field | {'Collection In':[{'K':'a','N':1}],'Field Name':'K'} | [{'N':'1'}]
Delete Column | {'Input Collection':[{'K':'a'}],'Column Name':'M'} | [{'K':'a'}],'Success':'False'
Collection Contains Field | {'Input Collection':ROWS,'Field':' K '} | 'Success':'True'
Field Exists | {'Input Collection':ROWS,'Field':'k'} | 'False'
Collection Contains Value | {'Collection':ROWS,'Column Name':'K','Exact Value':'a'} | 'True','Groups':[{'CollectionRowID':'1','Group':'A'}]
Collection Contains Value | {'Collection':ROWS,'Column Name':'N','Regex':'1(0)'} | 'Group':'10'},{'CollectionRowID':'1','Group':'0'}]
Set Column Names From First Row | {'Input Collection':[{'C1':'Name'},{'C1':'Ann'}]} | :[{'Name':'Ann'}]
Set Column Names From Expected Collection | {'Input Collection':[{'A':'1','B':'2'}],'Expected Fields/Columns':[{'Column Name':'X'}]} | [{'X':'1','B':'2'}]
Remove dots from headers | {'Input Collection':[{'No.':'1'}]} | [{'No':'1'}]
Copy Rows | {'Source Collection':ROWS,'Start Row':1,'Number of Rows to Copy':1} | :[{'K':'A','N':'10'}]
Copy Rows | {'Source Collection':ROWS,'Start Row':1,'Number of Rows to Copy':3} | !beyond the end
Split Collection | {'Collection 1':[{'K':'a','N':1}],'Collection 2 Template':[{'K':''}],'Collection 3 Template':[{'N':''}]} | 'Collection 2':[{'K':'a'}],'Collection 3':[{'N':'1'}]
Merge Collection | {'Collection 1':[{'A':'1'},{'A':'2'}],'Collection 2':[{'B':'3'}]} | [{'A':'1','B':'3'},{'A':'2','B':''}]
Remove Empty Rows | {'Collection In':[{'A':' ','B':''},{'A':'','B':'x'}]} | :[{'A':'','B':'x'}]
Remove Null Rows | {'Input Collection':[{'A':' ','B':'x'},{'A':'y','B':''}],'Key Field':'A'} | :[{'A':'y','B':''}]
Transpose Collection | {'Collection':[{'K':'a','N':1.50}]} | [{'Name':'K','Value':'a'},{'Name':'N','Value':'1.50'}]
Reverse Collection | {'Collection':[{'A':'1'},{'A':'2'}]} | [{'A':'2'},{'A':'1'}]
Get Distinct Records | {'Input Collection':ROWS,'Column Name':'K'} | :[{'K':'b','N':'2'},{'K':'A','N':'10'}]
Get Unique Records | {'Input Collection':ROWS,'Column Name':'K'} | :[{'K':'A','N':'10'}]
Get Matched Records | {'Main Collection':ROWS,'Comparison Collection':[{'K':'b','N':2}]} | :[{'K':'b','N':'2'}]
Get Unmatched Records | {'Main Collection':ROWS,'Comparison Collection':[{'K':'b','N':2}]} | :[{'K':'A','N':'10'}]
Get Union of Collections | {'Collection1':[{'A':'1'}],'Collection2':[{'A':'1'},{'A':'2'}]} | :[{'A':'1'},{'A':'2'}]
Filter Collection | {'Collection In':ROWS,'Sort':'K'} | !that has the input Sort: unsupported`, "ROWS", rows))
}

func TestStringsAndDates(t *testing.T) {
	r := newRobot(t, "de-DE")
	r.play(catalog.Strings, `
Split Text | {'Text to Split':'a, b, ','Split Char':', ','Collection Field Name':'P'} | [{'P':'a'},{'P':'b'},{'P':''}]
Split Text | {'Text to Split':'a b'} | [{'Column1':'a b'}]
Split Lines | {'Text to Split':'a\r\nb\rc\n'} | [{'Value':'a'},{'Value':'b'},{'Value':'c'},{'Value':''}]
Split Lines by Length | {'Text to Split':'one two three','Maximum Line Length':7} | '2','Split Lines':[{'Line Text':'one two'},{'Line Text':'three'}]
Join Text | {'Values':[{'Item Value':' a'},{'Item Value':'b'}],'Join Character':';','Trim Values':true} | 'a;b;'
Delete Characters | {'Text Sample':'£1,200','Characters to Delete':',£'} | '1200'
Replace Characters | {'Text Sample':'a-b_c','Characters to Replace':'-_','Replacement Characters':'..'} | 'a..b..c'
Test Regex Match | {'Regex Pattern':'(?<=a).(?!c)','Target String':'a\nb'} | 'True'
Test Regex Match | {'Regex Pattern':'(','Target String':''} | !code stage
Extract Regex Values | {'Regex Pattern':'(?<n>[0-9]+)','Target String':'No 42','Named Values':[{'Name':'n'},{'Name':'m'}]} | [{'Name':'n','Value':'42'},{'Name':'m','Value':''}]
Extract Regex All Matches | {'Regex Pattern':'(?<l>[a-z])([0-9])','Text To Perform Search On':'A1 b2','Ignore Case':true} | [{'Full Match':'A1','1':'1','l':'A'},{'Full Match':'b2'
Regex Replace | {'Pattern':'(.)-','Input Data':'é-b-c-','Replacement Data':'<$1>','Max Count':1,'Start Position':2} | 'é-<b>c-'
Format Number | {'Input Number':-1234567.125} | '-1.234.567,13'
PadLeft | {'Input String':'7','Target Width':3,'Padding Character':'0'} | '007'
InStr | {'Text':'äBab','Search String':'b','Start Byte':1} | '2'
InStrRev | {'Text':'äBab.','Search String':'B'} | '4'
Calculate Distance | {'Source':'kitten','Target':'sitting'} | '3','Similarity':'0.5714'
Escape Sendkeys String | {'Sendkeys Text':'a+(b)'} | 'a{+}{(}b{)}'
Remove Non-word Characters | {'Text':' (é-b). '} | 'é-b'
Get Collection as CSV | {'Input Collection':[{'A':'x,y','N':1.5}]} | 'A,N\r\n\'x,y\',\'1,5\'\r\n'
Get CSV As Collection | {'CSV':'A,B\r\n\'x,y\', z\r\n\r\n1','First Row Is Header':true} | [{'A':'x,y','B':'z'},{'A':'1','B':''}]
Get Delimited Text As Collection | {'Delimited Text':'a;b','Delimiter Character':';'} | [{'Column 0':'a','Column 1':'b'}]
Get XML Elements | {'XML':'<r><i n=\'1\'><i/></i><item/></r>','Element Name':'i'} | [{'XML':'<i n=\'1\'><i/></i>'},{'XML':'<i/>'}]
Get XML Attribute | {'XML':'<i n=\'1\'/>','Attribute Name':'n'} | '1'`)
	r.play(catalog.DateAndTime, `
Format Date | {'Date Time':'2026-03-07T14:05:09Z','Format':'dddd, d. MMMM HH:mm'} | 'Samstag, 7. März 14:05'
Format Date | {'Date Time':'2026-03-07T14:05:09Z','Format':'Short Date'} | '07.03.2026'
Format Date | {'Date Time':'2026-03-07T14:05:09Z'} | '2026-03-07 02:05:09'
DateAdd | {'DateTime':'2026-03-07T14:05:09Z','Hours':10.5,'Seconds':-9} | '2026-03-08 00:35:00Z'
Get Last Working Day | {} | '29'
Get Last Working Day | {'Month':2} | '-1'
Get Time of Day | {} | '0.09:30:00'
Get Maximum TimeSpan | {'Timespan Values':[{'Timespan Value':'01:00:00'},{'Timespan Value':'1.00:00:00'}]} | '1.00:00:00'
UTC To Local | {'UTC':'2026-07-01T12:00:00Z','Time Zone ID':'GMT Standard Time'} | '2026-07-01 13:00:00Z'
Local To UTC | {'local':'2026-07-01T12:00:00Z'} | '2026-07-01 10:00:00Z'
Local To UTC | {'Time Zone ID':'Moon'} | !unsupported
Get Unix Time Seconds From DateTime | {'DateTime':'2001-09-09T01:46:40Z'} | '1000000000'
Get DateTime From Unix Time Seconds | {'UnixTimeSeconds':1000000000} | '2001-09-09 01:46:40Z'`)
	r.play(catalog.General, `
Generate Password | {} | '********'
Generate Password | {'Password Length':3} | !Input Exception
Process Exists | {} | !unsupported`)
}

func TestJSON(t *testing.T) {
	newRobot(t, "de-DE").play(catalog.JSON, `
JSON to Collection | {'json':'{\'z\':1.5,\'a\':null,\'o\':{\'t\':true},\'l\':[1,2]}'} | [{'z':'1.5','a':'','o':[{'t':'True'}],'l':[{'JSON:Array':'1'},{'JSON:Array':'2'}]}]
JSON to Collection | {'json':'[{\'d\':\'2026-03-07T10:00:00+01:00\'}]'} | [{'JSON:Array':[{'d':'2026-03-07 09:00:00Z'}]}]
JSON to Collection | {'json':'[1,\'a\']'} | !mismatch in array
JSON to Collection | {'json':'{\'a\':'} | !not valid
JSON to Collection | {'json':'Error: no access'} | !not valid
JSON to Collection | {'json':'{a: 1}'} | !unsupported
JSON to Collection | {'json':'{’a’: 1}'} | !unsupported
JSON to Collection | {'json':'[1, 2, ]'} | !unsupported
JSON to Collection (skipping JArray) | {'json':'[{\'a\':null},{\'a\':2,\'b\':[\'x\']}]'} | [{'a':'0','b':[]},{'a':'2','b':[{'JSON_Unnamed_Value':'x'}]}]
Collection to JSON | {'Data':[{'t':'<é>','n':2,'f':true,'o':{'x':'JSON:Null'},'l':[{'JSON:Array':1.5}]}]} | '[{\'t\':\'<é>\',\'n\':2.0,\'f\':true,\'o\':{\'x\':null},\'l\':[1.5]}]'
JsonPath | {'Json':'{\'a\':[{\'n\':7},{\'n\':1.5}]}','JsonPath':'a[0].n'} | 'NumericResult':'7','TextResult':''
JsonPath | {'Json':'{\'a\':[{\'n\':7},{\'n\':1.5}]}','JsonPath':'$.a[?(@.n < 2)].n'} | 'NumericResult':'0','TextResult':'1.5'
JsonPath | {'Json':'{}','JsonPath':'$.b'} | Unable to find
JsonPath - Return Collection | {'Json':'{\'o\':{\'z\':1,\'a\':2}}','JsonPath':'$.o'} | [{'z':'1','a':'2'}]`)
}

func TestFileManagement(t *testing.T) {
	r := newRobot(t, "en-US")
	r.play(catalog.FileManagement, `
Write Text File | {'File Name':'C:/In/a.csv','Text':'No.,Name,Due\r\n007,Zoë,2026-03-07\r\n','Use BOM':true} | 'True'
Append to Text File | {'File Name':'c:/in/A.CSV','Text':'8,Al,'} | 'True'
Read All Text from File | {'File Name':'C:/In/a.csv'} | 'No.,Name,Due\r\n007,Zoë,2026-03-07\r\n8,Al,\r\n'
Read Lines From File | {'File Path':'C:/In/a.csv','Start Line':3,'End Line':9} | 'End of File':'True','Line Count':'1','Lines':[{'Line':'8,Al,'}]
Get CSV Text As Collection | {'CSV File Path':'C:/In/a.csv'} | [{'No#':'7','Name':'Zoë','Due':'2026-03-06 22:00:00Z'},{'No#':'8'
Write Text File | {'File Name':'C:/In/b.txt','Text':'é','File Encoding':'windows-1252'} | 'True'
Get File Size | {'File Path':'C:/In/b.txt'} | '1'
Read Binary Data | {'File Name':'C:/In/b.txt'} | '6Q=='
Get Checksum | {'File':'C:/In/b.txt'} | '3406877694691ddd1dfb0aca54681407'
Get Files | {'Folder':'C:/in','Patterns CSV':'*.TXT, b.*'} | :[{'Path':'C:\\In\\b.txt','Folder':'C:\\In','Name':'b.txt','Extension':'.txt','Created':'2026-05-14 07:30:00Z'
Create Directory | {'Directory Path':'D:/Done/May'} | 'True'
Create Directory | {'Directory Path':'D:/Done','Error If Already Exists':true} | 'False'
Get Folders | {'Folder':'D:/Done'} | 'Name':'May'
Copy File | {'File Path':'C:/In/*.txt','Destination Path':'D:/Done/May'} | 'True'
Move File | {'File Path':'C:/In/b.txt','Destination Path':'D:/Done/May'} | already exists','Success':'False'
Move File | {'File Path':'C:/In/b.txt','Destination Path':'D:/Done/c.txt'} | 'True'
File Exists | {'File Name':'C:/In/b.txt'} | 'False'
Copy Directory | {'Source Directory':'D:/Done','Destination Directory':'//host/share'} | 'True'
File Search | {'Path':'//host/share','Search Pattern':'b*','Incude Subfolders':true} | :[{'File':'\\\\host\\share\\May\\b.txt'}]
Delete Directory | {'Directory Path':'D:/Done','Recursive':false} | 'False'
Delete Directory | {'Directory Path':'D:/Done'} | 'True'
Directory Exists | {'Directory Name':'D:/Done/May'} | 'False'
Delete Files | {'Folder':'C:/In','Pattern':'*.csv'} | 'True'
Delete File | {'File Name':'C:/In/a.csv'} | 'False'
Split Path | {'File Path':'C:\\a.txt'} | 'File Name':'a.txt','Folder':'C:\\'
Combine Path | {'Folder':'C:\\In','File Name':'a'} | 'C:\\In\\a'
Configure | {'Raise exception on any failure':true} | {}
Delete File | {'File Name':'C:/In/a.csv'} | !Action Failed`)
	content, err := os.ReadFile(filepath.Join(r.Files.Dir, "UNC", "host", "share", "c.txt"))
	if err != nil || string(content) != "\xe9" {
		t.Errorf("on disk: %q, %v", content, err)
	}
}

// writeWorkbook makes a workbook from its XML, so that the library that reads it did not write it.
func writeWorkbook(t *testing.T, files *scratch.Folder, path string) {
	const main, relations = `xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"`, "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	rels := func(kind, target string) string {
		return `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="rId1" Type="` + relations + "/" + kind + `" Target="` + target + `"/></Relationships>`
	}
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	for name, text := range map[string]string{
		"[Content_Types].xml":        `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"><Default Extension="xml" ContentType="application/xml"/></Types>`,
		"_rels/.rels":                rels("officeDocument", "xl/workbook.xml"),
		"xl/_rels/workbook.xml.rels": rels("worksheet", "worksheets/sheet1.xml"),
		"xl/workbook.xml":            `<workbook ` + main + ` xmlns:r="` + relations + `"><sheets><sheet name="Orders" sheetId="1" r:id="rId1"/></sheets></workbook>`,
		"xl/sharedStrings.xml":       `<sst ` + main + `><si><t>Code</t></si><si><t>Due</t></si><si><t>007</t></si></sst>`,
		"xl/styles.xml":              `<styleSheet ` + main + `><fonts><font/></fonts><fills><fill/></fills><borders><border/></borders><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="4"/></cellXfs></styleSheet>`,
		"xl/worksheets/sheet1.xml": `<worksheet ` + main + `><sheetData>
			<row r="2"><c r="B2" t="s"><v>0</v></c><c r="C2" t="s"><v>1</v></c><c r="E2" t="inlineStr"><is><t>Twice</t></is></c></row>
			<row r="3"><c r="B3" t="s"><v>2</v></c><c r="C3" s="1"><v>46088</v></c><c r="D3" s="2"><v>1234.5</v></c><c r="E3"><f>D3*2</f><v>2469</v></c></row>
			<row r="5"><c r="B5" t="b"><v>1</v></c><c r="D5"><v>0.30000000000000004</v></c><c r="E5" t="e"><v>#N/A</v></c></row>
			</sheetData><mergeCells><mergeCell ref="B5:C5"/></mergeCells></worksheet>`,
	} {
		part, _ := archive.Create(name)
		_, _ = io.WriteString(part, text)
	}
	if err := errors.Join(archive.Close(), files.WriteFile(path, content.Bytes())); err != nil {
		t.Fatal(err)
	}
}

func TestExcel(t *testing.T) {
	r := newRobot(t, "en-GB")
	writeWorkbook(t, r.Files, `C:\In\Orders.xlsx`)
	r.play(catalog.Excel, `
Create Instance | {} | 'handle':'1'
Open Workbook | {'handle':2,'File name':'C:/In/Orders.xlsx'} | !Bad Handle
Open Workbook | {'handle':1,'File name':'C:/In/Other.xlsx'} | !File Not Found
Open Workbook | {'handle':1,'File name':'c:/in/orders.xlsx','Timeout':30} | 'Orders.xlsx'
Create Instance | {} | 'handle':'2'
Attach to Workbook | {'File name':'Orders.xlsx'} | 'handle':'1'
Attach | {} | 'handle':'1'
Is Read Only | {'Workbook Name':'Orders.xlsx'} | 'False'
Get Worksheet As Collection | {'Worksheet Name':'orders'} | !Worksheet Not Found
Get Worksheet As Collection (Fast) | {} | [{'Code':'007','Due':'07/03/2026','Column3':'1234.5','Twice':'2469'},{'Code':'','Due':'','Column3':'','Twice':''},{'Code':'True','Due':'','Column3':'0.3','Twice':'-2146826246'}]
Get Worksheet As Collection | {'Fetch Data With Method':'Value2'} | 'Due':'46088'
Get Worksheet Range As Collection | {'StartCell':'C3','EndCell':'D3','Use Header':false,'fetchDataWithMethod':'Text'} | [{'Column 0':'07/03/2026','Column 1':'1,234.50'}]
Get Number Of Rows | {} | '5'
Set Cell Value | {'Cell Reference':'D3','Value':'21'} | {}
Go To Next Cell | {'Columns':1} | 'E3'
Get Active Cell Value | {} | '42'
Go To Next Empty Cell Down | {} | 'E4'
Set Cell Value | {'Cell Reference':'E4','Value':'=SUM(D3:E3)'} | {}
Get Cell Value | {'Cell Reference':'E4'} | '63'
Format Cell | {'Cell Reference':'E4','Cell Format':'0.00'} | {}
Get Formatted Cell Value | {'Cell Reference':'E4'} | '63.00'
Remove Blank Rows | {} | {}
Get Number Of Rows | {} | '4'
Write Collection | {'Worksheet Name':'Done','Cell Reference':'A1'} | !Worksheet Not Found
Create Worksheet | {'Worksheet Name':'Done'} | {}
Write Collection | {'Collection':[{'T':'=1+1','N':1.5,'D:date':'2026-03-07','Z':'007'}],'Cell Reference':'A1','Include Column Names':true} | {}
Get Worksheet Names | {} | [{'Name':'Done'},{'Name':'Orders'}]
Save Workbook As | {'Filename':'C:/In/Out'} | 'Out.xlsx'
Save Workbook As | {'Workbook Name':'Out.xlsx','Filename':'C:/In/Out.csv'} | 'Out.csv'
Close Workbook | {'Workbook Name':'Orders.xlsx'} | !Workbook Not Found
Close Instance | {'handle':1} | {}
Open Workbook | {'File name':'C:/In/Out.xlsx'} | 'Out.xlsx'
Get Worksheet As Collection | {} | [{'T':'=1+1','N':'1.5','D':'07/03/2026','Z':'007'}]
Delete Worksheet | {'Worksheet Name':'Done'} | {}
Get Cell Value | {'Cell Reference':'E3'} | '63'
Delete Worksheet | {'Worksheet Name':'Orders'} | !at least one
Open Workbook | {'File name':'C:/In/Orders.xlsx'} | 'Orders.xlsx'
Get Cell Value | {'Cell Reference':'E3'} | '2469'
Create Workbook | {} | 'Book1'
Save Workbook As | {'Filename':'C:/In/Old.xls'} | !unsupported
Run Macro | {} | !unsupported`)
	if content, err := r.Files.ReadFile(`C:\In\Out.csv`); string(content) != "T,N,D,Z\r\n=1+1,1.5,07/03/2026,007\r\n" {
		t.Errorf("the CSV file: %q, %v", content, err)
	}
	if len(r.warnings) != 2 {
		t.Errorf("want a warning for each text that Excel would change: %q", r.warnings)
	}
	saved, err := zip.OpenReader(filepath.Join(r.Files.Dir, "C", "In", "Out.xlsx"))
	if err != nil {
		t.Fatal(err)
	}
	defer saved.Close()
	sheet, err := fs.ReadFile(saved, "xl/worksheets/sheet2.xml")
	if text := string(sheet); err != nil || strings.Contains(text, "<f>") || !strings.Contains(text, "<v>1.5</v>") || !strings.Contains(text, "<v>46088</v>") {
		t.Errorf("the saved worksheet: %s, %v", sheet, err)
	}
}

func TestExcelOpensCSVFiles(t *testing.T) {
	for locale, files := range map[string][]string{
		"en-GB": {"N,D\r\n1200.5,03/04/2027\r\n", "\ufeffN,D\r\" 1,200.50\",2027-04-03", "sep=;\nN;D\n1.2005E+03;3-Apr-2027\n"},
		"de-DE": {"N;D\n1.200,50;3.4.27\n"},
	} {
		for _, content := range files {
			r := newRobot(t, locale)
			if err := r.Files.WriteFile("a.csv", []byte(content)); err != nil {
				t.Fatal(err)
			}
			want := map[string]string{"en-GB": "[{'N':'1200.5','D':'03/04/2027'}]", "de-DE": "[{'N':'1200,5','D':'03.04.2027'}]"}[locale]
			r.play(catalog.Excel, "Open Workbook | {'File name':'a.csv'} | a.csv\nGet Worksheet As Collection | {} | "+want)
		}
	}
}

// Each line of calls.tsv has an object, an action and the parameters with which public exports call it.
func TestEveryActionInUseIsBuiltIn(t *testing.T) {
	table, err := os.ReadFile(filepath.Join("testdata", "calls.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(table)) {
		cells := strings.Split(strings.TrimSpace(line), "\t")
		object, _ := catalog.Standard(cells[0])
		signature, _ := object.Action(cells[1])
		known := slices.Concat(signature.Inputs, signature.Outputs)
		for _, name := range cells[2:] {
			if !slices.ContainsFunc(known, func(p catalog.Parameter) bool { return strings.EqualFold(p.Name, name) }) {
				t.Errorf("%s::%s lacks %s", cells[0], cells[1], name)
			}
		}
		if !vbo.Has(cells[0], cells[1]) {
			t.Errorf("%s::%s is not built in", cells[0], cells[1])
		}
	}
}

// FuzzActions gives one text to every input of every action, which must end without a panic.
func FuzzActions(f *testing.F) {
	for _, text := range []string{"", "A1", "1", "-1", "a,b\n1", `{"a":[1]}`, "<a/>", `C:\x\..\..\y`, "(", "*", "é😀", "\xff"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r := newRobot(t, "en-US")
		r.Sleep = func(context.Context, time.Duration) error { return nil }
		table := expr.TextTable(text, "Name")
		table.AppendText([]string{text, text})
		for _, object := range catalog.StandardObjects() {
			for _, action := range object.Actions {
				in := vbo.Values{}
				for _, input := range action.Inputs {
					value, err := expr.TextOf(text).Cast(expr.TypeNamed(input.Type))
					if input.Type == "collection" {
						value, err = expr.TableOf(table), nil
					}
					if err == nil {
						in[input.Name] = value
					}
				}
				outputs, err := r.Call(t.Context(), object.Name, action.Name, in)
				if err == nil && len(outputs) != len(action.Outputs) {
					t.Errorf("%s gave %d outputs of %d", action.Name, len(outputs), len(action.Outputs))
				}
			}
		}
		if table.Len() != 1 || table.Fields[0].Name != text || table.Row(0)[0].Encode() != text {
			t.Error("an action changed its input")
		}
	})
}

func TestWhatIsMadeFromAPasswordIsHidden(t *testing.T) {
	r := newRobot(t, "en-US")
	split, err := r.Call(t.Context(), catalog.Strings, "Split Text", vbo.Values{"Text to Split": expr.PasswordOf("Winter!2026"), "Split Char": expr.TextOf("!")})
	if err != nil {
		t.Fatal(err)
	}
	if part := split["Split Values"].Table().Row(0)[0]; part.Type() != expr.Password || part.Encode() != "Winter" {
		t.Errorf("the first part is the %s %q", part.Type(), part.Encode())
	}
	r.play(catalog.Strings, `Get Collection as CSV | {'Input Collection':[{'P:password':'Winter'}]} | '********'`)
	r.play(catalog.JSON, `Collection to JSON | {'Data':[{'P:password':'Winter'}]} | '********'`)
	r.play(catalog.CollectionManipulation, `Remove Empty Rows | {'Collection In':[{'P:password':'Winter','U':'robot'}]} | [{'P':'********','U':'robot'}]`)
}
