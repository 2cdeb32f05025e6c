package catalog

import (
	"strings"
	"sync"
)

// The names of the vendor's standard business objects.
const (
	Excel                  = "MS Excel VBO"
	CollectionManipulation = "Utility - Collection Manipulation"
	DateAndTime            = "Utility - Date and Time Manipulation"
	Environment            = "Utility - Environment"
	FileManagement         = "Utility - File Management"
	General                = "Utility - General"
	HTTP                   = "Utility - HTTP"
	JSON                   = "Utility - JSON"
	Strings                = "Utility - Strings"
)

// StandardObjects returns the signatures of the vendor's standard objects, as
// of Blue Prism 7.4.1. Callers must not change them.
func StandardObjects() []Object { return standardObjects() }

var standardObjects = sync.OnceValue(func() []Object {
	object := func(name string, actions []Action) Object {
		return Object{Class: name, Name: name, Actions: actions}
	}
	return []Object{
		object(Excel, excelActions()),
		object(CollectionManipulation, collectionManipulationActions()),
		object(DateAndTime, dateAndTimeActions()),
		object(Environment, environmentActions()),
		object(FileManagement, fileManagementActions()),
		object(General, generalActions()),
		object(HTTP, httpActions()),
		object(JSON, jsonActions()),
		object(Strings, stringsActions()),
	}
})

// Standard finds a standard object by name, in any letter case.
func Standard(name string) (Object, bool) {
	name = strings.TrimSpace(name)
	return find(StandardObjects(), func(o Object) bool { return strings.EqualFold(o.Name, name) })
}

func collectionManipulationActions() []Action {
	return []Action{
		action("Add Fields To Collection", "Input Collection:collection, Fields:collection", "Output Collection:collection"),
		action("Append Calculated Field", "Collection:collection, Field Name, Expression, Data Type", "Appended Collection:collection"),
		action("Append Field (Number)", "Collection:collection, Field Name, Value:number", "Appended Collection:collection"),
		action("Append Field (Text)", "Collection:collection, Field Name, Value", "Appended Collection:collection"),
		action("Append Rows to Collection", "Main Collection:collection, Collection to Append:collection", "Combined Collection:collection"),
		action("Collection Contains Field", "Input Collection:collection, Field", "Success:flag, Error Message"),
		action("Collection Contains Value", "Collection:collection, Column Name, Exact Value, Regex", "Contains Search Term:flag, Groups:collection"),
		action("Copy Rows", "Start Row:number, Number of Rows to Copy:number, Source Collection:collection", "Output Collection:collection"),
		action("Delete Column", "Input Collection:collection, Column Name", "Output Collection:collection, Success:flag, Error Message"),
		action("Delete Field", "Collection In:collection, Field Name", "Collection Out:collection"),
		action("Field Exists", "Input Collection:collection, Field", "Exists:flag"),
		action("Fill Blanks", "Blanks:collection", "No Blanks:collection"),
		action("Filter Collection", "Collection In:collection, Filter", "Collection Out:collection"),
		action("Get Collection Fields", "Input Collection:collection", "Collection Fields:collection"),
		action("Get Distinct Records", "Input Collection:collection, Column Name", "Distinct Records:collection"),
		action("Get Matched Records", "Main Collection:collection, Comparison Collection:collection", "Matched Records:collection"),
		action("Get Union of Collections", "Collection1:collection, Collection2:collection", "Union:collection"),
		action("Get Unique Records", "Input Collection:collection, Column Name", "Unique Records:collection"),
		action("Get Unmatched Records", "Main Collection:collection, Comparison Collection:collection", "Unmatched Records:collection"),
		action("Merge Collection", "Collection 1:collection, Collection 2:collection", "Collection 3:collection"),
		action("Read Collection Field", "Row Index:number, Collection:collection, Field Name", "Value Read"),
		action("Remove dots from headers", "Input Collection:collection", "Output Collection:collection"),
		action("Remove Empty Rows", "Collection In:collection", "Collection Out:collection"),
		action("Remove Null Rows", "Input Collection:collection, Key Field", "Output Collection:collection"),
		action("Rename Collection Fields", "Main Collection:collection, New Headers:collection", "Amended Collection:collection, Success:flag, Error Message"),
		action("Rename Field", "Collection In:collection, Field Name, New Name", "Collection Out:collection"),
		action("Reverse Collection", "Collection:collection", "Reversed Collection:collection"),
		action("Save Collection to CSV File", "CollectionData:collection, CSVFilePath, Include Column Headers:flag", "ErrorMessage"),
		action("Set Collection Field", "Row Index:number, Collection:collection, Field Name, New Value", "Updated Collection:collection"),
		action("Set Column Names From Expected Collection", "Input Collection:collection, Expected Fields/Columns:collection", "Output Collection:collection"),
		action("Set Column Names From First Row", "Input Collection:collection", "Output Collection:collection"),
		action("Sort Collection", "Collection:collection, Sort Field, Ascending Order:flag", "Sorted Collection:collection, Success:flag, Message"),
		action("Split Collection", "Collection 1:collection, Collection 2 Template:collection, Collection 3 Template:collection", "Collection 2:collection, Collection 3:collection"),
		action("Transpose Collection", "Collection:collection", "Appended Collection:collection"),
	}
}

func dateAndTimeActions() []Action {
	return []Action{
		action("Format Date", "Date Time:datetime, Format", "Formatted Date"),
		action("DateAdd", "DateTime:datetime, Hours:number, Minutes:number, Seconds:number", "Result:datetime"),
		action("Get Time of Day", "Use UTC:flag", "Time of Day:timespan"),
		action("Get Last Working Day", "Month:number, Year:number", "Working Day:number"),
		action("Get Maximum TimeSpan", "Timespan Values:collection", "Maximum Timespan Value:timespan"),
		action("UTC To Local", "UTC:datetime, Time Zone ID", "local:datetime"),
		action("Local To UTC", "local:datetime, Time Zone ID", "UTC:datetime"),
		action("Get Time Zones", "", "Time Zones:collection"),
		action("Get Unix Time Seconds From DateTime", "DateTime:datetime", "UnixTimeSeconds:number"),
		action("Get DateTime From Unix Time Seconds", "UnixTimeSeconds:number", "DateTime:datetime"),
	}
}

func environmentActions() []Action {
	return []Action{
		action("Clear Clipboard", "", ""),
		action("Font Smoothing Enabled", "", "Enabled:flag"),
		action("Get Clipboard", "", "Clipboard"),
		action("Get Machine Name", "", "Machine Name"),
		action("Get Screen Resolution", "", "Horizontal Resolution:number, Vertical Resolution:number"),
		action("Get User Name", "", "User Name"),
		action("Kill Process", "Process Name, Process ID:number", ""),
		action("Read Memory Stats", "Process Names:collection", "Process Statistics:collection"),
		action("Read Process Working Set", "Process Name", "Working Set:number"),
		action("Run Process Until Ended", "Application, Arguments, Working Folder, Timeout:timespan, Ignore Timeout:flag", ""),
		action("Set Clipboard", "Clipboard", ""),
		action("Start Process", "Application, Arguments, Use Shell:flag", "Process ID:number, Process Name"),
		action("Start Process Read Stderr and Stdout", "Process Name, Arguments, Timeout:number", "Standard Output, Standard Error"),
		action("Set Screen Resolution", "Vertical Resolution:number, Horizontal Resolution:number", "Horizontal Resolution:number, Vertical Resolution:number, Success:flag, Return Code:number"),
		action("Wait for Process", "Maximum wait time (seconds):number, Process Name", "Found?:flag"),
		action("Wait for Process Window", "Process Name, Window Title, Wait:number", "Found:flag"),
	}
}

func fileManagementActions() []Action {
	return []Action{
		action("Append to Text File", "File Name, Text, File Encoding, Use BOM:flag", "Success:flag, Message"),
		action("Combine Path", "Folder, File Name", "Path"),
		action("Configure", "Raise exception on any failure:flag", ""),
		action("Copy Directory", "Source Directory, Destination Directory", "Success:flag, Message"),
		action("Copy File", "File Path, Destination Path", "Success:flag, Message"),
		action("Create Directory", "Directory Path, Error If Already Exists:flag", "Success:flag, Message"),
		action("Delete Directory", "Directory Path, Error If Not Exists:flag, Recursive:flag", "Success:flag, Message"),
		action("Delete File", "File Name", "Success:flag, Message"),
		action("Delete Files", "Folder, Pattern, Case Sensitive Search:flag", "Success:flag, Message"),
		action("Download File", "Source URL, Destination Path", ""),
		action("Directory Exists", "Directory Name", "Exists:flag"),
		action("File Exists", "File Name", "Exists:flag"),
		action("File Search", "Path, Search Pattern, Incude Subfolders:flag", "Files:collection"),
		action("Get Checksum", "File", "Checksum"),
		action("Get CSV Text As Collection", "CSV File Path, First Line Is Header:flag", "CSV Values:collection"),
		action("Get CSV Text As Collection - Chunk", "CSV File Path, First Line Is Header:flag, Starting Row:number, Chunk Size:number", "CSV Values:collection, Next Row Number:number, Number of Rows in Chunk:number"),
		action("Get FileInfo", "Filepath", "DirectoryName, Length:number, IsReadOnly:flag, FileExtension, CreationTime:datetime, CreationTimeUTC:datetime, LastWriteTime:datetime, LastWriteTimeUTC:datetime, LastAccessTime:datetime, LastAccessTimeUTC:datetime"),
		action("Get File Size", "File Path", "Size:number"),
		action("Get Files", "Folder, Patterns CSV", "Success:flag, Message, Files:collection"),
		action("Get Folders", "Folder", "Success:flag, Message, Folders:collection"),
		action("Get Special Folder Path", "Special Folder Name", "Folder Path"),
		action("Move File", "File Path, Destination Path", "Success:flag, Message"),
		action("Read All Text from File", "File Name, File Encoding, Use BOM:flag", "Success:flag, Message, Text"),
		action("Read Lines From File", "File Path, Start Line:number, End Line:number, File Encoding, Use BOM:flag", "Success:flag, Message, Lines:collection, Line Count:number, End of File:flag"),
		action("Split Path", "File Path", "File Name, Folder"),
		action("Sub Directory Exists", "Directory Path", "Exists:flag, Success:flag, Message"),
		action("Write Binary Data", "Binary Data:binary, File Name", "Success:flag, Message"),
		action("Read Binary Data", "File Name", "Success:flag, Message, Binary_Data:binary"),
		action("Write Text File", "File Name, Text, File Encoding, Use BOM:flag", "Success:flag, Message"),
		action("Write Text Large Text File", "Filename, Text, File Encoding, Use BOM:flag", "Success:flag, Message"),
	}
}

func generalActions() []Action {
	return []Action{
		action("Click X,Y", "X:number, Y:number", ""),
		action("Generate Password", "Password Length:number, Include Lowercase:flag, Include Uppercase:flag, Include Numbers:flag, Include Special:flag, Custom Character Set", "Password"),
		action("Get Windows", "Window Title, Class Name, Process Name, Process ID:number", "Windows:collection"),
		action("Process Exists", "Process Name", "Exists:flag"),
		action("Sleep", "Sleep Time (Seconds):number", ""),
		action("Window Exists", "Window Title, Use Wildcard Match:flag", "Exists:flag"),
	}
}

func httpActions() []Action {
	return []Action{
		action("HTTP Request", "Address URL, Body, Use Proxy:flag, Content Type, Method, Proxy URL, Proxy Username, Proxy Password:password, Headers:collection, Accept, Username, Password:password, Certificate ID, Force Pre Authorization:flag, File URL:flag, Use Bearer Token:flag, Bearer Token, Allow Auto Redirects:flag, Maximum Redirects:number, Request Timeout:number, User Agent", "Result, Headers as Json, Status Code:number"),
		action("HTTP Request File", "Address URL, Body, Use Proxy:flag, Content Type, Method, Proxy URL, Proxy Username, Proxy Password:password, Headers:collection, Accept, Username, Password:password, Certificate ID, Force Pre Authorization:flag, File URL:flag, FilePath, Use Bearer Token:flag, Bearer Token, Allow Auto Redirects:flag, Maximum Redirects:number, Request Timeout:number, User Agent", "Result, Headers as Json, Status Code:number"),
		action("HTTP Request Multipart", "Address URL, Use Proxy:flag, FileMetadata:collection, FieldMetadata:collection, Proxy URL, Proxy Username, Proxy Password:password, Headers:collection, Accept, Username, Password:password, Certificate ID, Force Pre Authorization:flag, Use Bearer Token:flag, Bearer Token, Allow Auto Redirects:flag, Maximum Redirects:number, Request Timeout:number, User Agent", "Result, Headers as Json, Status Code:number"),
		action("Post", "Address URL, Post Data:collection, Use Proxy:flag, Proxy URL, Proxy Username, Proxy Password:password, Headers:collection, Accept, Use Bearer Token:flag, Bearer Token, Request Timeout:number, User Agent", "Result, Post Headers, Status Code:number"),
		action("Post JSON", "Address URL, JSON, Use Proxy:flag, Proxy URL, Proxy Username, Proxy Password:password, Headers:collection, Use Bearer Token:flag, Bearer Token, Request Timeout:number, User Agent", "Result, Result Headers, Status Code:number"),
		action("Load Certificate", "Filename, Subject, Password:password", "Certificate ID"),
		action("URL Encode", "URL", "URL"),
	}
}

func jsonActions() []Action {
	return []Action{
		action("Collection to JSON", "Data:collection", "JSON"),
		action("JSON to Collection", "json", "Result:collection"),
		action("JSON to Collection (skipping JArray)", "json", "Result:collection"),
		action("JsonPath", "Json, JsonPath", "NumericResult:number, TextResult, ErrorMessage"),
		action("JsonPath - Return Collection", "Json, JsonPath", "Result:collection, ErrorMessage"),
	}
}

func stringsActions() []Action {
	return []Action{
		action("Calculate Distance", "Source, Target, Case Sensitive:flag", "Distance:number, Similarity:number"),
		action("Compare Font Text", "Sample 1, Sample 2, Conflicting Characters:collection", "Samples Equal:flag, Amended Sample 1, Amended Sample 2"),
		action("Delete Characters", "Text Sample, Characters to Delete", "Amended Sample"),
		action("Escape Sendkeys String", "Sendkeys Text", "Escaped Sendkeys Text"),
		action("Extract Regex All Matches", "Regex Pattern, Text To Perform Search On, Singleline:flag, Ignore Case:flag, Explicit Capture:flag", "Regex Matches:collection, Success:flag"),
		action("Extract Regex Values", "Regex Pattern, Target String, Named Values:collection", "Named Values:collection"),
		action("Format Number", "Input Number:number", "Formatted Currency Numbers"),
		action("Generate New GUID", "", "GUID"),
		action("Get Collection as CSV", "Input Collection:collection", "Collection CSV"),
		action("Get Collection as Delimited Text", "Input Collection:collection, Delimiter Character", "Output Delimited Text"),
		action("Get CSV As Collection", "CSV, First Row Is Header:flag, Schema:collection", "Output Collection:collection"),
		action("Get Delimited Text As Collection", "Delimited Text, First Row Is Header:flag, Schema:collection, Delimiter Character", "Output Collection:collection"),
		action("Get Newline Character", "", "Newline Character"),
		action("Get XML Attribute", "XML, Attribute Name", "Value"),
		action("Get XML Elements", "XML, Element Name", "Elements:collection"),
		action("InStr", "Text, Search String, Start Byte:number, Compare Method:number", "Position:number"),
		action("InStrRev", "Text, Search String, Start Byte:number, Compare Method:number", "Position:number"),
		action("Join Lines", "Values:collection, Trim Lines:flag", "Joined Text"),
		action("Join Text", "Values:collection, Join Character, Trim Values:flag", "Joined Text"),
		action("PadLeft", "Input String, Target Width:number, Padding Character", "Padded String"),
		action("Regex Replace", "Pattern, Input Data, Replacement Data, Max Count:number, Start Position:number", "Output Data"),
		action("Remove Non-word Characters", "Text", "Trimmed Text"),
		action("Replace Characters", "Text Sample, Characters to Replace, Replacement Characters", "Amended Sample"),
		action("Split Lines", "Text to Split", "Split Values:collection"),
		action("Split Lines by Length", "Text to Split, Maximum Line Length:number, Split Strictly by Length:flag", "Line Count:number, Split Lines:collection"),
		action("Split Text", "Text to Split, Split Char, Collection Field Name", "Split Values:collection"),
		action("Test Regex Match", "Regex Pattern, Target String", "Matched?:flag"),
	}
}
