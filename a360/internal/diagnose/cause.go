package diagnose

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// ByCause joins the groups of several bots that fail for one reason. It keeps
// their order, within each cause and among the causes.
func ByCause(groups []*Group) (causes [][]*Group) {
	// first[i] leads towards the first group with the cause of group i.
	first := make([]int, len(groups))
	root := func(i int) int {
		for first[i] != i {
			first[i] = first[first[i]]
			i = first[i]
		}
		return i
	}
	withSign := map[string]int{}
	for i, g := range groups {
		first[i] = i
		for _, sign := range g.signs() {
			if other, known := withSign[sign]; known {
				a, b := root(other), root(i)
				first[max(a, b)] = min(a, b)
			}
			withSign[sign] = i
		}
	}
	index := map[int]int{}
	for i, g := range groups {
		if root(i) == i {
			index[i] = len(causes)
			causes = append(causes, nil)
		}
		at := index[root(i)]
		causes[at] = append(causes[at], g)
	}
	return causes
}

// signs are what another group shares if it has the same cause: a line of a
// sub-bot, a device, or a thing outside the bots that the reason names.
func (g *Group) signs() []string {
	d := g.Diagnosis
	reason := generalize(g.Latest, d.Reason)
	names := strings.ToLower(strings.Join(namedThing.FindAllString(d.Reason, maxMarks), " "))
	signs := []string{fmt.Sprint("line ", cmp.Or(d.FileID, d.Bot), " ", d.Line, " ", g.Latest.Status, " ", reason)}
	switch {
	case lostShare(d, reason) != "":
		signs = append(signs, "share "+lostShare(d, reason))
	case reason == "" || slices.Contains([]Kind{BadValue, TypeOrKey, Session, Timeout, Script}, d.Kind):
		// These lie in one bot's own data or logic, however alike they read.
	case d.Kind == Device || g.FollowsDevice && names == "":
		signs = append(signs, fmt.Sprint("device ", g.Devices(), " ", reason))
	case names != "":
		signs = append(signs, fmt.Sprint("thing ", reason, " ", names))
	case slices.Contains([]Kind{Credential, Network, Database, Package}, d.Kind):
		signs = append(signs, "service "+reason)
	}
	return signs
}

// lostShare returns the file server that a reason says cannot be reached, whichever file on it was wanted.
func lostShare(d Diagnosis, reason string) string {
	if !unreachableShare.MatchString(reason) {
		return ""
	}
	return strings.ToLower(fileServer.FindString(d.Reason))
}

var (
	unreachableShare = regexp.MustCompile(`network (?:path|name)|netzwerk(?:pfad|name)|(?:chemin|nom) réseau|(?:acceso|nombre) de (?:la )?red|caminho da rede|percorso di rete|ネットワーク ?パス|网络路径`)
	fileServer       = regexp.MustCompile(`\\\\[\w.-]+`)
)

// namedThing matches a quoted value, a path, an address or a host in a reason.
var namedThing = regexp.MustCompile(`\B'[^'\n]+'\B|"[^"\n]+"|[“„«「][^“”»」]+|\w+://[^\s/]+|(?:\b[A-Za-z]:|\\)\\\S+|(?i:\b(?:host|server):? [\w.-]*[\d.][\w-]*|hostexception: \S+)`)
