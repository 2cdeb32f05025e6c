package diagnose

// The words of failure in the vendor's 16 locales, as parts of patterns for
// [rules]. They see a reason as [generalize] leaves it: in lower case, with #
// for each quoted value, path and number. Each list has English first, then the
// languages of Western Europe, then Polish, Russian, Japanese, Korean, Chinese
// and Arabic. Stems are short, as a translation may inflect them in any way.
//
//nolint:misspell // most of the words are not English
const (
	wordsAbsent = `not (?:be |been )?(?:found|exist|available|present|located)|n't (?:be )?(?:found|exist|find)|no longer exists|missing|no such|notfound|nosuch|` +
		`(?:unable to|failed to|not able to|can ?not|could not) (?:find|locate)|` +
		`nicht (?:gefunden|vorhanden|existier|finden)|existiert nicht|introuvable|n'existe pas|pas (?:été |pu être )?trouvé|impossible de trouver|inexist|` +
		`no se (?:encuentra|encontr|ha encontrado|(?:puede|pudo|ha podido) encontrar)|no exist|no (?:fue )?encontrad|` +
		`não (?:foi |pode ser |pôde ser |é )?(?:encontrad|localizad|exist)|possível (?:encontrar|localizar)|` +
		`non (?:è stat[oa] |viene |è )?trovat|non esist|(?:im)?possibile trovare|inesistent|non è presente|` +
		`niet (?:is |werd |wordt |kan worden |worden )?gevonden|bestaat niet|niet bestaat|niet vinden|` +
		`ikke (?:blev |er |kan |kunne )?(?:fundet|finde|eksisterer)|(?:findes|eksisterer) ikke|` +
		`nie (?:został[aoy]? |można |udało się )?(?:od|z)nale|nie istnieje|не (?:был[ао]? )?(?:найден|существует|обнаружен)|(?:не уда[её]тся|не удалось|невозможно) найти|отсутству|` +
		`見つか[らり]|存在し(?:ない|ません|てい)|찾을 수 없|찾지 못|존재하지 않|(?:파일|경로|폴더|키|열)[이가] 없|找不到|未找到|不存在|[无無]法找到|[没沒]有找到|العثور على|غير موجود|لا [يت]وجد|` +
		`not there|\bfehlt\b|(?:ファイル|フォルダー?|パス)がありません|\b(?:no|keine?|aucune?|nenhuma?|nessuna?|geen|ingen) .{0,50}(?:found|gefunden|trouvé|encontrad|trovat|gevonden|fundet)|` +
		`no se (?:hall|ha hallado)|pod\S* encontrar|non si trova|ikke (?:findes|til stede)|عدم وجود`

	wordsFile = `file|folder|\bpath|directory|workbook|spreadsheet|datei|pfad|ordner|verzeichnis|fichier|chemin|dossier|archivo|\bruta|carpeta|arquivo|caminho|pasta|` +
		`percorso|cartella|bestand|\bpad\b|\bmap\b|\bfil(?:en|sti\w*)?\b|\bsti(?:en)?\b|mappe|plik|ścieżk|файл|\sпут[ьи]|папк|ファイル|パス[^ワ]|フォルダ|파일|경로|폴더|文件|路[径徑]|檔案|資料夾|ملف|مسار|مجلد`

	wordsInUse = `edit mode|(?:used|in use|opened|open|locked) (?:by|in) another|sharing violation|(?:file|workbook).{0,40}(?:locked|in use|already open)|` +
		`bearbeitungsmodus|anderen (?:prozess|programm|anwendung)|mode (?:d'|de )?(?:édition|modification)|autre (?:processus|programme|application)|` +
		`modo (?:de )?(?:edici|ediç|editar)|ou?tr[oa] (?:proces|programa|aplica)|modalità (?:di )?modifica|altr[oa] (?:processo|programma|applicazione)|` +
		`bewerk\w*modus|modus (?:voor )?bewerken|ander (?:proces|programma)|redigerings|anden proces|trybie edy|inny proces|` +
		`режиме (?:редакт|правки|изменения)|другим процессом|編集モード|別の(?:プロセス|プログラム)|(?:편집|수정) ?모드|다른 (?:프로세스|프로그램)|[编編][辑輯]模式|另一[个個]?(?:进程|程序|處理)|` +
		`وضع (?:ال)?(?:تحرير|تعديل)|عملية [أا]خرى|` +
		`editiermodus|open(?:ed)? for edit|zum bearbeiten geöffnet|mode modifier|do edycji|для редактирования|another process has locked`
	// wordsBusy means a held file only where the action works on one.
	wordsBusy = `\bin use\b|\blocked|is (?:already |currently |still )?open\b|gesperrt|(?:bereits|gerade) (?:verwendet|geöffnet)|in (?:verwendung|gebrauch)|\b(?:en|em|in) uso\b|bloquead|bloccat|` +
		`cours d'utilisation|verrouillé|déjà ouvert|(?:ya está|já está|già) a[bp]i?ert|in gebruik|vergrendeld|\bi brug\b|låst|używany przez|w użyciu|zablokowan|занят|заблокирован|уже открыт|` +
		`使用中|ロックされ|사용 ?중|잠겨|[占佔]用|[锁鎖]定|قيد الاستخدام|مقفل`

	wordsRefused = `denied|verweigert|abgelehnt|refusé|interdit|deneg|denieg|rechaz|negad|negou|recusad|negat[oa]|rifiutat|geweigerd|nægte|afvis|odm[oó]w|odrzuc|zabronion|` +
		`запрещ|отказ|отклон|拒否|거부|拒[绝絕]|[被遭]拒|رفض|مرفوض|ممنوع`
	wordsAccess     = `access|zugriff|accès|acceso|acesso|toegang|adgang|dostęp|доступ|アクセス|액세스|엑세스|접근|访问|存取|وصول`
	wordsPermission = `permiss|privilege|forbidden|read-only|not authori[sz]ed|berechtigung|schreibgeschützt|autorisation|\bdroits\b|permiso|permess|autorizzazion|` +
		`machtiging|toestemming|geen (?:toegang|rechten)|tilladelse|rettighed|uprawnie|brak dostępu|нет (?:прав|доступа)|недостаточно прав|разрешени|` +
		`権限|アクセス(?:許可|権)|권한|[权權]限|[إا]ذن|[أا]ذونات|صلاحي|` +
		`(?:no|not have) (?:\w+ )?access|(?:\b|schreib|zugriffs)rechte\b|kein(?:en)? (?:schreib)?zugriff|(?:no tiene|não tem|sem) ace?c?ess?o|s[oó]lo lectura|somente leitura|sola lettura|lecture seule|` +
		`pas autorisé à|\bdiritti\b|rechten\b|gemachtigd|alleen-lezen|skrivebeskyttet|tylko do odczytu|только для чтения|読み取り専用|읽기 전용|[无無][权權]|只读|唯讀|للقراءة فقط`

	wordsIsFolder = `is (?:a |an existing )?(?:directory|folder)|(?:not|instead of) a file|(?:ist|um) ein(?:en)? (?:ordner|verzeichnis)|ein (?:ordner|verzeichnis) ist|` +
		`(?:est|s'agit d'|à) ?un (?:dossier|répertoire)|(?:es|de|a) (?:una carpeta|un directorio)|é (?:uma pasta|um diretório)|è una (?:cartella|directory)|` +
		`is een (?:map|directory)|een (?:map|directory) is|er (?:en mappe|et bibliotek)|(?:jest|to) (?:folder|katalog)|(?:является|это) (?:папк|каталог|директори)|` +
		`(?:フォルダー?|ディレクトリー?) ?(?:です|であ|のため)|(?:폴더|디렉[터토]리)(?:입니다|이므로|이기|여서)|[是为為](?:一?[个個])?(?:文件夹|目[录錄]|資料夾)|(?:هو|عبارة عن) (?:مجلد|دليل)|` +
		`(?:points|refers) to a (?:directory|folder)|(?:nicht (?:auf |um )?eine|keine) datei\b|non (?:à |d'|pas )?un fichier|\bno (?:a |es )?un archivo|não (?:para |é |de )?um arquivo|non (?:a |è )?un file|` +
		`(?:niet naar een|en geen) bestand\b|ikke (?:på )?en fil\b|a nie (?:na )?plik|а не (?:на )?файл|ファイルではな|파일이 아[닌니닙]|(?:不是|而非)(?:文件|檔案)|وليس (?:إلى )?ملف`

	wordsEncoding = `encod|charset|unmappable|[ck]odierung|codific|codage|coder(?:ing|en)|kodning|kodowan|кодиров|エンコー|文字コード|인코딩|[编編][码碼]|ترميز|` +
		`(?:unsupported|unicode) character|^input length = #`

	wordsSession = `session|sitzung|séance|sesi[oó]n|sessão|sessie|sesj|сеанс|сесси|セッション|세션|会话|會話|工作階段|جلسة`
	wordsClosed  = `closed|not (?:open|active)|already (?:exist|in use|open)|geschlossen|beendet|fermé|cerr[aó]|fechad|encerrad|chius|gesloten|beëindigd|lukket|afsluttet|zamkni|zakończon|` +
		`закрыт|заверш[её]н|閉じ|クローズ|終了|닫[혀혔힌]|종료|[关關][闭閉]|[结結]束|مغلق|[إا]غلاق|[أا]غلقت|` +
		`expired|ended\b|associated|bereits vorhanden|existiert bereits|abgelaufen|(?:ya|já) existe|existe déjà|esiste già|bestaat al|findes allerede|już istnieje|уже существует|` +
		`finaliz|termin[aé]|expir|scadut|verlopen|udløbet|wygas|истек|(?:não|no) está ab|pas ouverte|nicht geöffnet|non è aperta|(?:すでに|既に)存在|이미 존재|已存在|[إا]نهاء|موجودة بالفعل`
	wordsVersion = `versi|versão|wersj|верси|バージョン|버전|版本|[إا]صدار`
	wordsParent  = `parent|child|übergeordnet|untergeordnet|principal|secundari|secundári|enfant|padre|figlio|bovenliggend|overordne|nadrzędn|родительск|親|상위|부모|父|الأصل|الرئيسي`
	wordsPackage = `package|paket|paquet|pacote|pacchett|pakke|pakiet|пакет|パッケージ|패키지|(?:软件|程序)包|包的?版本|套件|حزمة`

	wordsNull = `\bnull?\b|\bnull?[oae]\b|(?:can ?not|must not|should not|can't) be (?:empty|blank)|(?:required|mandatory) (?:field|parameter|input|value)|(?:field|parameter|input|value|#) is (?:required|mandatory)|` +
		`nicht leer sein|pas être vide|(?:puede|debe) estar vac|(?:pode|deve) (?:estar|ficar|ser) vazi|(?:può|deve) essere vuot|niet leeg|ikke være tom|nie może być pust|` +
		`не (?:может|долж\S+) быть (?:пуст|нул)|空に(?:する|は)|obligatoire|obligatori|obrigatóri|obbligatori|verplicht|pflichtfeld|обязательн(?:ое|ый|ым)|必須|비워 ?둘|비어 있을 수|필수|不[能得可][为為是]?空|必填|يكون فارغ|` +
		`# (?:ist erforderlich|est requis|is vereist|jest wymagan|er påkrævet|skal udfyldes|è richiest|é necessári|обязател)|se requiere #|تكون .{0,20}(?:خالية|فارغة)`
	wordsEmpty     = `\bempty|\bleer|\bvide\b|vac[ií][oa]|vazi[oa]|vuot[oa]|\bleeg|\btomt?\b|\bpust[aey]|(?:^|\s)пуст|空(?:です|白|の|值)|[为為]空|비어|فارغ`
	wordsInvalid   = `invalid|not valid|ungültig|nicht gültig|(?:non|pas) valid|inválid|(?:no|não) (?:es |é )?válid|non è valid|ongeldig|niet geldig|ugyldig|nieprawidłow|недопустим|неверн|無効|잘못|유효하지|[无無]效|غير صالح`
	wordsCharacter = `character|zeichen\b|car[aá]ct|caratter|\btekens?\b|\btegn|\bznak|символ|문자[가를]|字[符元]|[أا]حرف`
	wordsRange     = `(?:greater|less|larger|smaller) than|must be between|größer|kleiner|(?:supérieur|inférieur)e? (?:à|ou)|(?:mayor|menor|maior) (?:que|do que|o igual|ou igual)|(?:superior|inferior) a|` +
		`(?:maggiore|minore|superiore|inferiore) (?:di|a|o)|groter (?:zijn )?dan|(?:større|mindre) end|większ|mniejsz|больше|меньше|より(?:大き|小さ)|以[上下]で|보다 (?:크|커|작)|[大小][于於]|[أا](?:كبر|قل|صغر) من|` +
		`(?:not be|must be(?: an?)?|should be(?: an?)?) (?:negative|positive|integer|whole)|(?:nicht|ikke være|pas être|ser|essere|niet) n[eé]gati|ganze zahl|ganzzahl|\bentier|\bentero|inteiro|\bintero|geheel getal|heltal|całkowit|целым|整[数數]|정수|` +
		`(?:estar|ser|compris|comprise) entre|zwischen # und|compres[oa] tra|tussen # en|mellem # og|między #|` +
		`out of (?:the \w+ )?range|außerhalb des|fuera del? (?:rango|intervalo)|fora do intervalo|hors (?:de la )?(?:plage|limites)|buiten het bereik|poza zakresem|вне диапазона|範囲外|범위를 벗어|超出.{0,4}[范範][围圍]|خارج النطاق`
	wordsExtension    = `extensi|erweiterung|dateiendung|extensão|estension|filtypenavn|filendelse|udvidelse|rozszerzeni|расширени|拡張子|확장[자명]|扩展名|副檔名|امتداد|ملحق`
	wordsValue        = `\bvalue|parameter|address|\bur[il]\b|\bwert|valeur|valor|waarde|værdi|wartoś|значени|値|값|值|قيمة`
	wordsFileType     = `(?:file type|type of file)|dateityp|type de fichier|tipo d[ei] (?:archivo|arquivo|file)|bestandstype|filtype|typ pliku|тип файла|ファイル ?(?:タイプ|の種類)|파일 (?:유형|형식)|文件类型|檔案類型|نوع الملف`
	wordsExpected     = `expect|erwartet|attendu|esperab|esperad|esperav|previst|attes|verwacht|forvente|oczekiwan|ожида|予期|期待|予想|想定|必要です|예상|필요|[预預]期|期望|[应應][为為]|متوقع`
	wordsAssignOrType = `assign|zuw|zugew|affect|attribu|asigna|atribu|assegna|toe\w*w[ie]|tildel|przypis|присво|назнач|代入|割り当|할당|赋值|分配|指派|تعيين|` +
		`\btyp|\btipo|тип|タイプ|型|유형|نوع`
	wordsConvert = `convert|pars(?:e|ing)\b|unparseable|not a (?:valid )?(?:number|date)|numberformat|for input string|konvert|umgewandelt|umwandel|conversão|omgezet|omzetten|konwer|` +
		`преобраз|変換|변환|[转轉][换換]|تحويل`

	wordsDictionary = `dictionary|wörterbuch|dictionnaire|diccionario|dicionário|dizionario|woordenboek|ordbog|słownik|словар|ディクショナリ|辞書|딕셔너리|사전에|字典|词典|قاموس`
	wordsKey        = `\b(?:key|column|field|(?:work)?sheet|node)\b|schlüssel|spalte|\bclé|colonn|\bclave|columna|chave|coluna|chiave|sleutel|kolo[mn]|nøgle|klucz|kolumn|ключ|столб|キー|列|키[가를는]|열[이을]|[键鍵]|مفتاح|عمود`
	wordsSheet      = `\b(?:work)?sheet\b|blatt|feuille|\bhoja|\baba\b|foglio|werkblad|\bark(?:et)?\b|arkusz|\sлист|^лист|シート|시트|工作表|ورقة`
	wordsTable      = `\b(?:column|table|relation)\b|tabell?[ae]|\btabla|\btabel|spalte|colonn|columna|coluna|kolo[mn]|kolumn|таблиц|столб|テーブル|테이블|資料表|数据表|جدول`
	wordsDriver     = `driver|treiber|pilote|controlador|stuurprogramma|sterownik|драйвер|ドライバ|드라이버|驱动|驅動|برنامج (?:ال)?تشغيل`
	wordsIndex      = `out ?of ?bounds|\bindex\b|[íi]ndice|indeks|индекс|インデックス|인덱스|索引|فهرس`

	wordsScreen = `\b(?:object|window|control|element|image|button|textbox|link|tab)\b|objekt|fenster|objet|fenêtre|ventana|janela|oggetto|finestra|venster|vindue|obiekt|\bokn[aoi]|` +
		`объект|окн[оа]|オブジェクト|ウィンドウ|개체|창[을이]|对象|物件|窗口|視窗|كائن|نافذة`

	wordsVault = `locker|\bvault\b|credential|anmelde(?:daten|informationen)|credencia|credenzial|identifiants|informations d'identification|inloggegevens|aanmeld\w*gegevens|referentie|` +
		`legitimationsoplysning|poświadcze|уч[её]тны[ех] данн|資格情報|認証情報|자격 ?증명|凭[据证]|憑證|بيانات (?:ال)?اعتماد`
	wordsLogin = `password|authenticat|(?:log ?in|log ?on) (?:has )?(?:failed|denied|failure|refused|was refused)|unauthori[sz]ed|access denied for user|\b(?:http|status|code):? 401|ora-(?:01017|2800[01])|` +
		`authenti[fc]|autentic|kennwort|passwort|anmeldung|mot de passe|ouverture de session|contraseña|inicio de sesión|senha|falha (?:no|de) log[io]n|wachtwoord|aanmeld|verificatie|accesso non (?:è )?riuscito|log(?:in|on) mislykk|adgangskode|godkendelse|` +
		`hasł|logowani|uwierzyteln|парол|аутентифик|проверк\S+ подлинности|ошибка входа|не удалось войти|パスワード|認証|ログイン|비밀번호|암호가|로그인|인증[에이 ]|密[码碼]|登[录入]|身份验证|驗證失敗|كلمة (?:ال)?مرور|مصادقة|تسجيل الدخول`
	wordsCertificate = `certifi|zertifikat|certyfikat|сертификат|証明書|인증서|证书|شهادة|pkix|\bssl|\btls\b|handshake`
	wordsNetwork     = `unknown ?host|no such host|no route|unreachable|name resolution|resolve (?:the )?host|\bdns\b|\bproxy\b|socket(?:exception| error| closed)|link failure|tcp/ip|network|` +
		`connect(?:ion)? (?:was |has been )?(?:refused|reset|timed out)|connect(?:ion)? to .{0,30}(?:host|server)|connect to #|ora-12(?:154|170|514|541|545)|\b(?:http|status|code):? 50[234]|` +
		`login timeout|\bhost|\bhôte|netzwerk|nicht erreichbar|réseau|injoignable|\bred\b.{0,20}conexión|\brede\b|\brete\b|raggiungibil|netwerk|bereikbaar|netværk|\bvært|\bsieci|хост|\sсет[ьие]|` +
		`ホスト|ネットワーク|호스트|네트워크|主[机機]|网络|網路|مضيف|شبكة`
	wordsConnect = `connect|verbind|conne[xs]|conect|conex|connett|forbind|połącz|подключ|соедин|接続|연결|[连連][接線]|اتصال`

	wordsAssembly = `assembl|ensamblado|сборк|アセンブリ|어셈블리|程序集|組件`

	wordsTimeout = `time[ds]? ?-?out|time limit|zeitüberschreitung|zeitlimit|délai.{0,20}(?:dépassé|expiré)|tiempo de espera|tempo limite|tempo scaduto|limit czasu|тайм-?аут|врем\S+ ожидания|` +
		`タイムアウト|시간(?:이)? 초과|超[时時]|逾時|مهلة`

	wordsDevice = `device|gerät|appareil|périphérique|dispositivo|apparaat|enhed|urządzen|устройств|デバイス|장치|디바이스|기기|设备|裝置|جهاز`
)
