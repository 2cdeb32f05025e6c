module example.com/rpa-mcp.git/autopilot

go 1.26.0

replace example.com/rpa-mcp.git/shared => ../shared

require (
	example.com/rpa-mcp.git/shared v0.0.0-00010101000000-000000000000
	github.com/gofrs/flock v0.13.2
	github.com/google/go-cmp v0.7.0
	golang.org/x/text v0.45.0
	modernc.org/sqlite v1.64.0
)

require (
	github.com/dustin/go-humanize v1.1.0 // indirect
	github.com/google/jsonschema-go v0.4.2 // indirect
	github.com/mark3labs/mcp-go v1.6.0 // indirect
	github.com/mattn/go-isatty v0.0.24 // indirect
	github.com/ncruces/go-strftime v1.1.0 // indirect
	github.com/remyoudompheng/bigfft v0.0.0-20230129092748-24d4a6f8daec // indirect
	github.com/santhosh-tekuri/jsonschema/v6 v6.0.2 // indirect
	github.com/spf13/cast v1.7.1 // indirect
	github.com/yosida95/uritemplate/v3 v3.0.2 // indirect
	modernc.org/libc v1.80.1 // indirect
	modernc.org/mathutil v1.7.1 // indirect
	modernc.org/memory v1.12.1 // indirect
)

require github.com/99designs/keyring v1.2.2

require (
	github.com/coder/websocket v1.8.16
	github.com/go-rod/rod v0.116.2
	golang.org/x/net v0.65.0
)

require github.com/99designs/go-keychain v0.0.0-20191008050251-8e49817e8af4 // indirect

require github.com/danieljoos/wincred v1.1.2 // indirect

require github.com/dvsekhvalnov/jose2go v1.5.0 // indirect

require github.com/godbus/dbus v0.0.0-20190726142602-4481cbc300e2 // indirect

require github.com/gsterjov/go-libsecret v0.0.0-20161001094733-a6f4afe4910c // indirect

require (
	github.com/BurntSushi/toml v1.6.0 // indirect
	github.com/jolestar/go-commons-pool/v2 v2.1.2 // indirect
	github.com/mitchellh/colorstring v0.0.0-20190213212951-d06e56a500db // indirect
	github.com/mtibben/percent v0.2.1 // indirect
	github.com/richardlehane/mscfb v1.0.9 // indirect
	github.com/richardlehane/msoleps v1.0.6 // indirect
	github.com/rivo/uniseg v0.4.7 // indirect
	github.com/tailscale/hujson v0.0.0-20260727124030-b80ff77dac4f // indirect
	github.com/tiendc/go-deepcopy v1.7.2 // indirect
	github.com/xuri/efp v0.0.3-0.20260924042702-217b81952dec // indirect
	github.com/xuri/nfp v0.0.2-0.20250530014748-2ddeb826f9a9 // indirect
	github.com/ysmood/gson v0.7.3 // indirect
	golang.org/x/crypto v0.61.0 // indirect
)

require (
	github.com/google/uuid v1.6.0
	github.com/klippa-app/go-pdfium v1.21.5
	github.com/schollz/progressbar/v3 v3.19.1
	github.com/tdewolff/parse/v2 v2.25.0
	github.com/tetratelabs/wazero v1.12.0
	github.com/xuri/excelize/v2 v2.11.1
	golang.org/x/sys v0.51.0
	golang.org/x/term v0.49.0
)
