package diagnose

import "slices"

// A rule gives a kind and a fix to the failures that it matches.
//
// The rules are in order. One without words is its actions' usual failure, in
// any language, and ends the search for them: so a rule with words stands above
// it if it may overrule those actions, and below it if not.
type rule struct {
	kind Kind
	// actions are each "Package" or "Package/command". None means any action, or an unknown one.
	actions []string
	// except are actions that the rule is not for, named in the same way.
	except []string
	// words are patterns that the reason must all match, in any order: see words.go.
	words []string
	// anySentence lets words in a later sentence overrule a vague first one.
	anySentence bool
	// verbatim, if set, is matched with the reason's quoted values still in it.
	verbatim string
	// fix has {line} for the failing line.
	fix string
	// example is "Package/command: message", or the message alone. A test
	// checks that this rule is the one that decides it.
	example string
}

// deployment stands for the action of a run that never started.
const deployment = "Deployment"

const (
	credentialFix = "Check that the credential exists with a current value, and that the run-as user is a consumer of its locker."
	loginFix      = "The login of {line} was refused. Check that the account is not locked or expired, and that the bot's credential has its current password; do not retry blindly, which can lock it."
	missingFix    = "Check that the path exists on the device for the run-as user; mapped drives are often absent in unattended runs. Before {line}, test it with If File or Folder exists."
	deniedFix     = "Give the run-as user the rights that {line} needs, or use a place where it has them. An unattended run has that user's rights, not the developer's."
	stoppedFix    = "Call list_audit_events around the run's end to see who stopped it. If nobody did, check the device for a restart or a lost connection."
	deviceFix     = "Check that the device is on and connected, that its Bot Agent runs, and that the run-as user's device login is current; then run the bot again."
	packageFix    = "On the bot's Packages page, add the package or choose a version that is enabled in the Control Room. A package used only inside an expression must be listed too."
	keyFix        = "Before {line}, test with an If that the key, column or index exists and holds the type expected. Indexes start at 0, and a record has names only if its file was opened with headers."
	typeFix       = "Give {line} a value of the type that it takes: convert it first, or change the variable's type."
	screenFix     = "Wait for the window or object before {line}, with Wait for condition. If it still fails, the page has changed: capture the object again, with stable properties and a wildcard in the window's title."
	networkFix    = "From the device, as the run-as user, check that the host of {line} resolves and answers, and check the proxy and firewall. Retry a bounded number of times if it is only slow."
	scriptFix     = "The error is the script's or library's own. Run it on the device as the run-as user with the same arguments, and check its interpreter, modules and memory there."
	databaseFix   = "Run the statement of {line} with the bot's account: check its table and column names and its values, and that the device has the driver. Retry a deadlock."
	numberFix     = "The text is empty, or has a separator, a currency sign or a unit. Before {line}, trim it, remove those, and test that something is left."
	timeoutFix    = "Find what {line} waits for and why it was slow. Raise its time limit, or retry it a bounded number of times."
	sessionFix    = "Open the session under the same name on every path that reaches {line}, once, and close it only after its last use."
	emptyFix      = "A required argument of {line} has no value. Set it on every path that reaches the line, or test for it first."
	lockedFix     = "Close whatever holds the file on the device, often an Excel left by an earlier run. Close it in a Finally, and retry {line} after a short wait."
)

func rules() []rule {
	var (
		scripts   = []string{"Python", "JavaScript", "VBScript", "DLL", "Apple Script", "Excel_MS/RunMacro"}
		remote    = []string{"Database", "Rest", "SOAP", "Email", "FTP"}
		container = []string{"List", "Dictionary", "Record", "DataTable", "Table"}
		screen    = []string{"Recorder", "Keystrokes", "Mouse", "Window", "ImageRecognition", "OCR", "AISense", "Wait/waitForWindow"}
		// A bot's own throw speaks of its business, where "empty" or "package" mean other things.
		throw = []string{"ErrorHandler/throw"}
		files = []string{
			"LogToFile", "File", "Folder", "TextFile", "CsvTxt", "PDF", "Screen", "Application", "DataTable/writeToFile", "XML/startSession", "XML/saveXML",
			"Excel_MS/OpenSpreadsheet", "Excel_MS/CreateSpreadsheet", "Excel_MS/SaveSpreadSheet", "Excel/OpenSpreadsheet", "Excel/SaveSpreadSheet",
		}
	)
	const typeName = `['"«„“「] ?(?:class )?(?:[\w.]+\.)?(?i:integer|map|string|number|boolean|list|dictionary|table|record|datetime|file|window|session|credential|double)(?:Value)? ?['"»“”」]`
	return []rule{
		// What the action is known to say. A window's title, a query or a script can hold any word.
		{
			kind: UIObject, actions: screen, words: []string{wordsScreen, wordsAbsent}, fix: screenFix,
			example: "Recorder/capture: Unable to find the window titled Session expired",
		},
		{
			kind: AccessDenied, actions: []string{"Database"}, words: []string{`permission (?:was )?denied|command denied`}, fix: deniedFix,
			example: "Database/sqlQuery: permission denied for table orders",
		},
		{
			kind: Database, actions: []string{"Database"}, fix: databaseFix,
			words:   []string{`victime?\b|lock wait|constraint|syntax|` + wordsTable},
			example: "Database/sqlQuery: Column 'host' cannot be null",
		},
		{
			kind: Database, actions: []string{"Database"}, fix: databaseFix,
			words:   []string{wordsDriver, wordsAbsent + `|suitable|kein|aucun|ning[uú]n|nenhum|nessun|geen|ingen`},
			example: "Database/connect: Für den Server gibt es keinen Treiber",
		},
		{kind: Database, words: []string{`deadlock|database is locked|ora-01400`}, fix: databaseFix, example: "The database file is locked (database is locked)"},
		{kind: TypeOrKey, actions: container, words: []string{wordsKey, wordsAbsent}, fix: keyFix, example: "Dictionary/get: The key 'a' is null or does not exist"},

		// What the platform checks, whatever the action.
		{
			kind: Package, words: []string{`could not find the \w+ .* in (?:the )?package`}, fix: packageFix,
			example: "could not find the action 'toString' in package 'Number'",
		},
		{
			kind: Device, fix: deviceFix,
			words: []string{`auto.?log(?:in|on)|bot agent|bot launcher|\brdp\b|(?:user|windows|desktop) session(?:$|[^ ]| [^#])|` +
				`(?:device|runner).{0,40}(?:disconnected|not connected|offline|unreachable|unavailable|not available|locked|credential)|` +
				`(?:connection|log ?in|log ?on|unlock|connect) (?:to |with )?(?:the )?device`},
			example: "Auto-login failed: the password is wrong",
		},
		{kind: Package, actions: []string{deployment}, words: []string{wordsPackage}, fix: packageFix, example: "Deployment/: Das Paket 'Excel' ist deaktiviert."},
		{kind: Device, actions: []string{deployment}, words: []string{wordsDevice}, fix: deviceFix, example: "Deployment/: デバイスにログインできません。"},
		{
			kind: Script, actions: scripts, fix: scriptFix,
			words:   []string{wordsAssembly + `|traceback|\w(?:error|exception)\b|no module|out of memory`},
			example: "DLL/open: Could not load file or assembly 'Newtonsoft.Json'. The system cannot find the file specified.",
		},
		{
			kind: Session, words: []string{wordsSession + `|` + wordsParent, wordsVersion},
			fix:     "The session was opened with another version of its package. Choose one version on the Packages page of both the parent and the sub-bot.",
			example: "Excel_MS/SetCell: The session was created with package version 6.1.0, but this bot uses 5.0.0",
		},
		{
			kind: Credential, actions: remote, words: []string{`ouverture de session|inicio de sesión|iniciar sesión`}, fix: loginFix,
			example: "Database/connect: Error de inicio de sesión del usuario 'rpa'.",
		},
		{
			kind: Session, except: throw, words: []string{wordsSession, wordsClosed + `|` + wordsAbsent + `|` + wordsInvalid + `|no (?:active |open )?session`}, fix: sessionFix,
			example: "Excel_MS/SetCell: A sessão 'Default' já foi fechada.",
		},
		{kind: TypeOrKey, verbatim: typeName + `.{0,80}` + typeName, fix: typeFix, example: "String/assign: 'n': 'NUMBER' ≠ 'STRING'"},
		{
			kind: TypeOrKey, except: scripts, words: []string{`cannot assign|cannot be cast|classcast|type mismatch|(?:un)?expected type|expected \w*value`}, fix: typeFix,
			example: "Expected RecordValue with schema but missing, given: com.example.RecordValue@4f10d90a",
		},
		{
			// The SDK's check quotes an argument, the type expected and the type received.
			kind: TypeOrKey, words: []string{wordsExpected, `#.*#.*#`, wordsAssignOrType},
			fix: typeFix, example: "Number/increment: Kan geen waarde toewijzen aan 'n', verwacht 'Getal', ontvangen 'Tekst'",
		},
		{kind: Credential, except: throw, words: []string{`locker|\bvault\b`}, fix: credentialFix, example: "Recorder/capture: The credential 'SAP' was not found in locker 'Finance'"},
		{
			// The SDK's check quotes the argument; a library's own complaint of a null seldom does.
			kind: BadValue, actions: scripts, words: []string{`^(?:\S+ ){0,3}#`, wordsNull}, fix: emptyFix,
			example: "DLL/open: 'filePath' cannot be null",
		},
		{
			kind: BadValue, except: slices.Concat(scripts, throw), words: []string{wordsNull},
			fix:     emptyFix,
			example: "List/addItem: Значение 'listItem' не может быть пустым",
		},
		{kind: TypeOrKey, words: []string{wordsDictionary, wordsAbsent}, fix: keyFix, example: "Recorder/capture: The key 'file' does not exist in the dictionary"},

		// Scripts and libraries.
		{
			kind: FileMissing, actions: []string{"Python/openScript", "JavaScript/openScript", "VBScript/openScript", "DLL/open"},
			words: []string{wordsFile, wordsAbsent}, fix: missingFix, example: "Python/openScript: The file 'a.py' was not found",
		},
		{kind: Script, actions: scripts, fix: scriptFix, example: "VBScript/runFunction: Die Datei wurde nicht gefunden"},

		// Files.
		{kind: FileLocked, words: []string{wordsInUse}, fix: lockedFix, example: "LogToFile/logToFile: O arquivo 'a.txt' está aberto no modo de edição"},
		{
			kind: BadValue, actions: files, words: []string{wordsIsFolder},
			fix:     "The path of {line} is a folder. Add the file's name, and check that the part which holds the name is not empty.",
			example: `LogToFile/logToFile: C:\logs (Is a directory)`,
		},
		{
			kind: BadValue, actions: files, words: []string{wordsEncoding},
			fix:     "The text has a character outside the encoding of {line}. Choose UTF-8 there.",
			example: "LogToFile/logToFile: 所选编码不支持某些字符",
		},
		{
			kind: TypeOrKey, actions: []string{"Excel_MS", "Excel"}, words: []string{wordsSheet, wordsAbsent},
			fix:     "The workbook has no sheet of the name that {line} gives. Compare the two, spaces included, or read the sheets' names first.",
			example: "Excel_MS/OpenSpreadsheet: The sheet 'March' does not exist in the file",
		},
		{kind: FileMissing, actions: files, words: []string{wordsFile, `(?:not exist|not found),? or\b`}, fix: missingFix, example: "File/openFile: The file does not exist or you have no permission"},
		{
			kind: AccessDenied, actions: files, words: []string{wordsRefused + `|` + wordsPermission}, fix: deniedFix,
			example: "LogToFile/logToFile: Kan ikke logge data til filen 'a', fordi adgang er nægtet.",
		},
		{kind: FileMissing, actions: files, words: []string{wordsAbsent, wordsFile}, fix: missingFix, example: "LogToFile/logToFile: Nie znaleziono ścieżki pliku."},
		{kind: FileLocked, actions: files, words: []string{wordsBusy}, fix: lockedFix, example: "LogToFile/logToFile: Het bestand 'a' is in gebruik."},
		{
			kind: FileMissing, actions: []string{"LogToFile", "File", "Folder", "TextFile", "Excel_MS/OpenSpreadsheet"}, words: []string{wordsAbsent}, fix: missingFix,
			example: `File/copyFiles: 'C:\a' bestaat niet`,
		},

		// Other systems.
		{
			kind: Credential, actions: remote, anySentence: true, fix: loginFix,
			words:   []string{wordsLogin, wordsInvalid + `|incorrect|wrong|falsch|access denied for user|login failed`},
			example: "Email/emailConnect: Unable to connect to the server. Invalid username or password.",
		},
		{
			kind: FileMissing, actions: []string{"Rest", "Email"}, words: []string{`cannot find the (?:file|path)|filenotfound|no such file`}, fix: missingFix,
			example: `Rest/restPost: C:\a.pdf (The system cannot find the file specified)`,
		},
		{
			kind: BadValue, actions: []string{"Rest", "SOAP"}, words: []string{`illegal character|urisyntax|malformedurl|no protocol|\bur[il]\b.{0,20}(?:` + wordsInvalid + `)|invalid ur[il]`},
			fix:     "The address of {line} is malformed. Log it, and encode the values that go into it.",
			example: "Rest/restGet: Illegal character in query at index 42",
		},
		{
			kind: Network, actions: remote, words: []string{wordsCertificate},
			fix:     "The device does not trust the server's certificate. Renew it, or add its authority to the Bot Agent's Java trust store.",
			example: "Rest/restGet: PKIX path building failed: unable to find valid certification path to requested target",
		},
		{kind: Credential, actions: remote, words: []string{wordsLogin}, fix: loginFix, example: "Database/connect: Fehler bei der Anmeldung für den Benutzer 'rpa'."},
		{kind: Credential, actions: remote, words: []string{wordsVault}, fix: credentialFix, example: "Rest/restGet: Unable to read the credential 'Bank'"},
		{kind: Network, actions: remote, words: []string{wordsNetwork}, fix: networkFix, example: "Database/connect: The TCP/IP connection to the host db1 has failed"},
		{kind: AccessDenied, actions: remote, words: []string{wordsPermission + `|\b(?:http|status|code):? 403`}, fix: deniedFix, example: "Rest/restGet: HTTP 403"},
		{
			kind: Network, actions: remote, words: []string{wordsConnect, wordsRefused + `|` + wordsTimeout + `|serv(?:er|eur|idor)|serwer|сервер|サーバ|서버|服[务務]器|伺服器|خادم`},
			fix: networkFix, example: "Database/connect: Verbindung abgelehnt",
		},
		{kind: Timeout, actions: remote, words: []string{wordsTimeout}, fix: timeoutFix, example: "Database/sqlQuery: The query has timed out."},
		{kind: Database, actions: []string{"Database"}, fix: databaseFix, example: "Database/sqlQuery: Ungültiger Objektname 'Orders'."},
		{kind: Network, actions: remote, words: []string{wordsConnect}, fix: networkFix, example: "Email/emailConnect: Impossible de se connecter"},
		{kind: Network, actions: []string{"Rest", "SOAP"}, fix: networkFix, example: "Rest/restPost: 요청을 보내지 못했습니다"},

		// Values.
		{kind: BadValue, actions: []string{"String/toNumber", "String/toLocaleNumber", "String/fromLocaleNumber"}, fix: numberFix, example: "String/toNumber: تعذر ذلك '12 EUR'"},
		{
			kind: BadValue, actions: []string{"String"},
			fix:     "Before {line}, test that the text is long enough and holds the delimiter. Positions start at 1, a bound or delimiter cannot be empty, and a pattern must be valid.",
			example: "String/subString: The start index 0 is out of range",
		},
		{
			kind: BadValue, actions: []string{"Datetime"},
			fix:     "The text does not fit the pattern of {line}, or the pattern is wrong. Compare them: MM is the month and mm the minute, HH is 24-hour, and the text must not be empty.",
			example: "Datetime/assign: '31.12.' を解析できません",
		},
		{kind: TypeOrKey, actions: container, fix: keyFix, example: "List/get: La posición 7 no es válida"},
		{kind: TypeOrKey, words: []string{wordsIndex, `out ?of ?bounds|` + wordsRange}, fix: keyFix, example: "Recorder/capture: Index 3 out of bounds for length 2"},
		{
			kind: BadValue, except: throw, words: []string{wordsRange},
			fix:     "An argument of {line} is outside the range that the action allows. Test it before the line.",
			example: "Delay/delay: 'delayTime' muss größer als 0 sein",
		},
		{
			kind: BadValue, actions: []string{"Number", "Boolean"},
			fix:     "Log the values that {line} reads, and test them first: look for an empty text or a division by zero.",
			example: "Number/toString: Ungültige Eingabe",
		},
		{kind: UIObject, actions: screen, fix: screenFix, example: "Recorder/capture: Não foi possível executar a ação"},

		// Words alone, for any other action and for an unknown one.
		{kind: Package, except: throw, words: []string{wordsPackage, wordsAbsent + `|disabled|incompatible|download|resolve`}, fix: packageFix, example: "The package 'Excel' is disabled"},
		{kind: Credential, except: throw, words: []string{wordsVault}, fix: credentialFix, example: "資格情報を取得できません"},
		{kind: Script, words: []string{`traceback|no module named`}, fix: scriptFix, example: "No module named 'pandas'"},
		{kind: Script, except: throw, words: []string{wordsAssembly, wordsFile}, fix: scriptFix, example: "Could not load file or assembly 'A'. The file was not found."},
		{kind: UIObject, verbatim: `(?i)search criteria`, fix: screenFix, example: "Unable to find the password field. Search criteria did not match"},
		{kind: Credential, words: []string{`access denied for user|ora-(?:01017|2800[01])`}, fix: loginFix, example: "ORA-01017: invalid username/password; logon denied"},
		{kind: AccessDenied, words: []string{wordsAccess, wordsRefused}, fix: deniedFix, example: "Unable to log the data to the file 'a' because access is denied."},
		{kind: Network, words: []string{`pkix|\bsslhandshake|unknown ?host|(?:no route|connect) to host|connect(?:ion)? (?:refused|reset|timed out)|ora-12\d{3}|\bnet::err`}, fix: networkFix, example: "java.net.UnknownHostException: erp"},
		{kind: Database, words: []string{`\bora-\d|sql\w*exception|sqlstate|no suitable driver|invalid object name|no such table`}, fix: databaseFix, example: "ORA-00942: table or view does not exist"},
		{
			kind: FileMissing, words: []string{`\b(?:file|folder|directory|workbook) (?:# )?(?:is |was |does ?|could ?)?(?:` + wordsAbsent + `)|\bpath (?:\S+ )?is (?:invalid|not valid)|invalid (?:file |folder )?path`},
			fix: missingFix, example: "Unable to convert the PDF because the file does not exist",
		},
		{kind: TypeOrKey, except: throw, words: []string{wordsKey + `|` + wordsSheet, wordsAbsent}, fix: keyFix, example: "The worksheet 'March' was not found in the workbook"},
		{kind: UIObject, words: []string{wordsScreen, wordsAbsent + `|(?:identify|detect)\b`}, fix: screenFix, example: "Unable to find the window titled 'Password - Chrome'"},
		{kind: FileMissing, words: []string{wordsFile, wordsAbsent}, fix: missingFix, example: "No se encuentra el archivo 'a.txt'"},
		{kind: AccessDenied, words: []string{wordsPermission}, fix: deniedFix, example: "Permission denied"},
		{
			kind: BadValue, words: []string{wordsExtension + `|` + wordsFileType, wordsFile + `|valid|support|allowed`},
			fix:     "The file of {line} has an extension that the action does not take. Pass a file of the right type.",
			example: "Excel_MS/OpenSpreadsheet: Invalid file extension 'pdf'",
		},
		{
			kind: BadValue, actions: files, words: []string{wordsCharacter},
			fix:     "The path or the text of {line} has a character that is not allowed there. Take it out of the path, or choose UTF-8 for the text.",
			example: "LogToFile/logToFile: Tekst zawiera nieobsługiwane znaki",
		},
		{kind: BadValue, except: throw, words: []string{wordsEmpty}, fix: emptyFix, example: "LogToFile/logToFile: Der Dateipfad ist leer"},
		{kind: FileMissing, actions: files, words: []string{wordsInvalid, `path|pfad|chemin|ruta|caminho|percorso|pad\b|sti(?:en)?\b|ścieżk|пут[ьи]|パス|경로|路[径徑]|مسار`}, fix: missingFix, example: "File/createFile: 路径无效"},
		{kind: TypeOrKey, words: []string{wordsIndex, wordsInvalid + `|` + wordsAbsent}, fix: keyFix, example: "Индекс 5 недопустим"},
		{kind: TypeOrKey, words: []string{`null ?pointer`}, fix: keyFix, example: "java.lang.NullPointerException"},
		{kind: BadValue, words: []string{wordsConvert}, fix: "Log the text that {line} converts, and test its format first.", example: "Unable to convert '12 EUR' to a number."},
		{kind: Credential, words: []string{`password.{0,30}(?:incorrect|not correct|wrong|invalid|expired)|(?:incorrect|wrong|invalid|expired).{0,20}password|authentication fail|(?:login|logon) (?:failed|denied|failure)|unauthori[sz]ed`}, fix: loginFix, example: "Login failed for user 'rpa'"},
		{
			kind: BadValue, except: throw, words: []string{wordsInvalid, wordsValue},
			fix:     "An argument of {line} has a value that the action does not take. Log the values that it reads, and test them first.",
			example: "Delay/delay: The timeout value is invalid",
		},
		{kind: Timeout, words: []string{wordsTimeout}, fix: timeoutFix, example: "Read timed out"},
		{kind: Timeout, actions: []string{"Wait"}, fix: timeoutFix, example: "Wait/waitForCondition: Die Bedingung wurde nicht erfüllt"},
		{kind: Stopped, words: []string{`(?:stopped|aborted|cancell?ed) by`}, fix: stoppedFix, example: "The bot was stopped by the user"},
		{
			kind: Unknown, words: []string{`header row`},
			fix:     `Make {line} write below the header row, or open the workbook with "Sheet contains a header" off.`,
			example: "Excel_MS/SetCell: Unable to set the value in the specified cell because it is in the header row",
		},
		{
			kind: Unknown, actions: files,
			fix:     "As the run-as user, check the path of {line} on the device: that its folder exists, that it names a file, that it may be used, and that nothing holds it open.",
			example: "LogToFile/logToFile: Fehler 21",
		},
	}
}
