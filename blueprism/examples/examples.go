// Package examples holds complete tool arguments that automate the demo site at
// http://127.0.0.1:8931. queue/payments.json automates a Django admin site instead.
package examples

import "embed"

// FS has arguments for bp_prepare at its top, and for bp_prepare_queue_seed and
// bp_prepare_queue_consumer in queue/.
//
//go:embed *.json queue/*.json
var FS embed.FS
