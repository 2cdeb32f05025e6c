// The words by which forms and fields say what they are for, in the languages of the largest sites.

/**
 * fold lowers the case, parts the words of names such as userName, and drops
 * accents and the spaces that Chinese buttons put between characters.
 * @param {string} text
 */
function fold(text) {
  const parted = text.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[_\s]+/g, " ").replace(/(?<=\p{sc=Han}) (?=\p{sc=Han})/gu, "");
  return parted.trim().toLowerCase().normalize("NFD").replace(/[\u0300-\u036f]/g, "").normalize("NFC");
}

/** @param {...string} lines patterns for folded text, of which any may match */
function anyOf(...lines) {
  return new RegExp(lines.join("|").normalize("NFD").replace(/[\u0300-\u036f]/g, "").normalize("NFC"));
}

const LOG_IN = anyOf(
  String.raw`\blog.?[io]n|\bsign.?(in|on)\b|\b(log|sign) me in|authenticate|unlock|einloggen|(?<!(kostenlos|gratis) )anmeld|connexion|connecte|identifie[rz]|identification`,
  String.raw`iniciar? ses|inicio de sesion|entrar|ingres|acced|acceso|acess|accesso|\bentra\b|inloggen|aanmelden|logg?a? ?(inn?|ind|pa)\b|kirjaudu`,
  String.raw`zaloguj|logowanie|prihlas|belepes|bejelentkez|autentific|conectare|giris|oturum ac|\bmasuk|đang nhap|σύνδεση|είσοδος`,
  "войти|вход|увійти|вхід|авториз|ログイン|ログオン|サインイン|登录|登入|登錄|登陆|로그인|تسجيل الدخول|دخول|ورود|התחבר|כניסה|เข้าสู่ระบบ");
const SIGN_UP = anyOf(
  String.raw`\bsign.?up|regist(?!ered)|\bjoin\b|\benrol|create|get started|(free|my|your) trial|for free|new (customer|user|member|here|account)|open (an )?account|become a`,
  String.raw`erstellen|anlegen|eroffnen|neukunde|neuer kunde|mitglied werden|(kostenlos|gratis) anmeld|inscri|\bcre(er|ez)\b|nouveau client|\bcrea\b|\bcrear|\bcriar|cadastr|unete|iscri`,
  String.raw`aanmaken|inschrijven|skapa|opprett?\b|opret|luo tili|rekisteroi|rejestr|załoz|utworz|vytvor|regisztr|kayıt|kaydol|uye ol|olustur|\bdaftar|đang ky|εγγραφή`,
  "регистр|создать|реєстр|створити|登録|作成|入会|注册|註冊|创建|建立帳|가입|만들기|إنشاء|ثبت نام|הרשמה|สมัคร");
const CHANGES = anyOf(
  String.raw`\bchange|\bupdate|\breset|\bsave\b|\b(set|choose) (a |your |new |up )*password|new password|andern|speichern|zurucksetzen|festlegen|neues (pass|kenn)wort`,
  String.raw`modifier|changer|enregistrer|reinitialiser|nouveau mot|cambi|guardar|actualizar|restablecer|nueva contrase|alterar|salvar|redefinir|nova senha`,
  String.raw`modifica|\bsalva\b|reimposta|nuova password|wijzig|opslaan|nieuw wachtwoord|\bandra\b|\bspara\b|zmie?n|zapisz|nowe hasło|degistir|kaydet`,
  "изменить|смен[иа]|сохранить|новый пароль|変更|保存|再設定|更新|新しいパスワード|修改|更改|重置|重設|新密[码碼]|변경|저장|재설정|새 비밀번호|تغيير");
const SUBSCRIBES = anyOf(
  String.raw`newsletter|subscri|mailing list|updates|notify me|stay (up to date|informed|in touch)|inbox|\d+ ?% off|abonn|lettre d.info|boletin|suscri|novidades|assinar`,
  "nieuwsbrief|nyhetsbrev|biuletyn|bulten|подпис|рассылк|メルマガ|メールマガジン|ニュースレター|購読|订阅|訂閱|구독|뉴스레터");
// A newsletter's box often names only what it sends.
const OFFERS = anyOf(
  String.raw`\bnews\b|\boffers|\bdeals|be the first|in the (loop|know)|miss (out|a )|angebote|verpass|gutschein|neuigkeiten|\boffres|actualites|nouveautes`,
  "ofertas|novedades|offerte|novita|aanbiedingen|новост|скидк|акци[ияй]|お得|最新情報|优惠");
const FORGOT = anyOf(
  String.raw`forg[eo]t|\blost\b|recover|can.?t (log|sign|access)|trouble|vergessen|oubli|perdu|olvid|recuper|esquec|dimentic|vergeten|glomt|glemt|unohd`,
  "zapomn|nie pamiet|przypomnij|elfelejt|unuttu|lupa|quen mat|забыл|восстанов|забули|忘れ|忘记|忘記|找回|찾기|잊으|نسيت");
const REMEMBER = anyOf(
  String.raw`remember|keep me (signed|logged)|stay (signed|logged)|auto.?log|persist|bleiben|merken|souvenir|rester connect|record|recuerd|mantener|lembr|manter`,
  "ricorda|onthoud|ingelogd blijven|kom ihag|husk|zapamietaj|beni hatırla|запомнить|保持|自動ログイン|记住|記住|自动登录|로그인 (상태 )?유지|자동 ?로그인|아이디 저장");
const TERMS = anyOf(
  String.raw`terms|\btos\b|i agree|i accept|privacy|\bagb\b|bedingungen|datenschutz|conditions|j.accepte|terminos|acepto|termos|aceito|termini|accetto|voorwaarden|regulamin`,
  "соглас|принимаю|услови|規約|同意|约款|약관|동의");
const HAS_ACCOUNT = anyOf(
  String.raw`(?<!n.t |not )have an account|already (have|got|a |regist|signed)|(bereits|schon) (ein|regist|kunde|mitglied)|deja (un|inscrit|membre|client)|ya (tienes|tiene|eres|estas)|ja (tem|possui|tenho)|hai gia|al een account|masz juz`,
  "уже (есть|зарег)|既に|すでに|已有|이미");
const RETURNING = anyOf(
  String.raw`(registered|returning|existing|current) (user|customer|member|client)|welcome back|registrierte|bestandskunde|ich bin kunde|(usuario|cliente)s? registrad|gia (regist|client)|ja sou`,
  "зарегистрированн|お済み|お持ちの|会員の方|登録済");
const REPEATS = anyOf(
  String.raw`confirm|repeat|again|re.?(type|enter)|verif|\bre ?pass|wiederhol|bestatig|repet|repit|conferma|ripeti|herhaal|bevestig|powtorz|potwierdz|tekrar`,
  "повтор|подтверж|確認|再入力|确认|再次|확인");
const SECOND_PASSWORD = /(pass(word|wd)?|pwd?).?2/i;
const PASSWORD_RULE = anyOf(
  String.raw`(at least|\bmin\w*\.?( of| de)?|au moins|al menos|almeno|pelo menos|не менее|минимум) \d+ (char|zeichen|cara[ct]|tekens|символ)|\d\+ char|(password|passwort).?(strength|starke)`,
  "文字以上|位以上|至少 ?\\d");
const IS_NEW = anyOf(String.raw`\bnew|create|choose|\bneue|nouveau|nueva|\bnova\b|nuova|nieuw|\bnowe\b`, "новый|придумайте|新しい|希望|新密|设置|새 ");
const PERSONAL = anyOf(
  String.raw`(first|last|full|given|family|sur|your|real|nick|display).?name|\b[fl]name|birth|\bdob\b|gender|street|\bcity|\bzip|postal|vorname|nachname|geburt|prenom|naissance`,
  String.raw`apellido|nacimiento|sobrenome|nome completo|cognome|nascita|voornaam|achternaam|\bimie|nazwisko`, "фамилия|рождения|氏名|お名前|生年月日|姓名|이름");
const USERNAME = anyOf(
  String.raw`user|\busr|\buid\b|\buname|login|log in|logon|account|identif|member|customer|client|\bid\b|(access|library) card|subscriber|benutzer|kunden|mitglied|kennung|usuario|utilisateur|pseudo|utente|utilizador`,
  String.raw`gebruiker|anvandar|bruger|bruker|uzytkownik|kullanıcı|\bcpf\b|\bdni\b`, "логин|пользовател|ユーザ|会員|アカウント|用户|用戶|账号|帳號|账户|아이디");
const ISSUED_NUMBER = anyOf(String.raw`(member\w*|customer|account|flyer) ?(number|no\b)|(kunden|mitglieds)nummer|numero (de )?(client|socio|adherent)|会員番号`);
const CONTACT = anyOf(String.raw`mail|courriel|correo|phone|mobile|telefon|celular|e-?post`, "почт|телефон|メール|邮箱|郵件|手机|이메일");
const NOT_USERNAME = anyOf(
  String.raw`search|\bfind\b|\bquery|keyword|^[qs]\b|(?<!be)\bsuche|suchbegriff|recherch|busca|busqueda|pesquis|\bcerca|zoek|szukaj|newsletter|subscri(?!ber)|captcha|coupon|promo|recovery`,
  "поиск|検索|搜索|검색|验证码");
const SECOND_IDENTIFIER = anyOf(String.raw`company|tenant|domain|organi[sz]ation|workspace|mandant|firma|empresa|\bsite\b|server|language|database|optional`);
const PASSWORD = anyOf(
  String.raw`pass(?!port|enger|key)|pwd|\bpw\b|kennwort|contrase|\bclave\b|senha|wachtwoord|losenord|adgangskode|salasana|hasło|heslo|jelszo|sifre|parola`,
  "парол|パスワード|暗証|密码|密碼|비밀번호");
const NOT_PASSWORD = anyOf("hint|question|answer|remind|forg[eo]t|mail|user");
const ONE_TIME_PASSWORD = /one.?time.?pass\w*|passcode/g;
const CODE = /\bt?otp\b|otpcode|\b2 ?fa\b|\bmfa\b|(two|second|multi).?factor|one.?time|(auth\w*|verif\w*).?code|authenticator|\d.digit code/;
const MAYBE_CODE = /code\b|token|\bpin\b/;
const NOT_CODE = /zip|post(al)? ?code|promo|coupon|voucher|gift|discount|product|invit|referr|country|area|captcha|backup|recovery|card|cv[cv]|search/;
const ASKS_FOR_CODE = /authenticat|verif|two.?(factor|step)|2.?(fa|step)|one.?time|\d.digit|six.digit|security code/i;
const NEXT_STEP = anyOf("next|continu|proceed|weiter|suivant|siguiente|proximo|avancar|avanti|volgende|dalej|далее|продолжить|次へ|下一步|继续|다음|계속");
const GOES_ON = anyOf(
  NEXT_STEP.source, "submit|verify|confirm|enter|^go$|^ok$|senden|bestatigen|valider|envoyer|enviar|aceptar|invia|送信|确定");
const GOES_ELSEWHERE = anyOf(
  String.raw`\bwith\b(?! (your )?(e.?mail( address)?|password|username)$)|\bas\b|\blink\b|show|hide|reveal|toggle|cancel|close|clear|\bback\b|resend|another|passkey|\bsso\b|\bhelp|guest`,
  String.raw`google|facebook|\bapple\b|microsoft|github|twitter|linked ?in|anzeigen|abbrechen|zuruck\b|afficher|annuler|mostrar|cancelar|mostra\b|annulla|tonen|pokaz|anuluj`,
  "показать|отмена|表示|キャンセル|显示|取消|취소");
const LOADING = /loading|please wait|one moment|redirecting|(signing|logging) (you )?in\b/i;
