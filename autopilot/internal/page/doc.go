// Package page reads and drives the tabs of one browser profile.
//
// Every operation has a deadline, waits for what it caused in place of sleeping,
// and frees the tab when it runs out of time, so that the next one works. The
// work inside a document is done by the files in script/, which run in an
// isolated world where the page can neither see nor patch them.
//
// # States
//
// The browser's events change the state, under the page's mutex (protocol.go).
// Operations wait on it with Page.await. A tab is in one of these states:
//
//	State      Entered on                              Left on
//	untouched  opening the tab                         its first document or script
//	fetching   the request for its next document       Page.frameNavigated, or an aborted request
//	parsing    Page.frameNavigated                     Page.domContentEventFired
//	ready      the end of fetching or parsing          the next navigation
//	suspect    having to stop one of its scripts       the next document, or a new tab in its place
//	gone       Target.detachedFromTarget, or a crash   never; the next navigation opens another
//
// Two states belong to the whole page. It is blocked while a confirm, prompt or
// beforeunload dialog is open in any tab: operations then end with [ErrDialog]
// until [Page.AnswerDialog] or a navigation. It is lost while [Options.Lost] is
// set: its last browser was closed, and operations end with [ErrPageLost] until a navigation.
//
// An action goes through four stages:
//
//  1. Page.withTarget waits until the target means one element and nothing is in its way.
//  2. Page.perform empties the set of awaited things, and sends the input.
//  3. The browser's events add the loads, requests, popups and downloads that the
//     input starts to that set, and remove them as they end.
//  4. Page.settle returns once the set is empty and the page has run its queued
//     tasks, or at its limit.
//
// From the input until the next action, an [Observation] collects what came of it:
// the requests that were sent, where the tab went, and the messages that appeared.
// What happens beside the page's content is queued as an [Event].
package page
