package seal

// WallKind is a way in which the seal got in a command's way.
type WallKind string

// The kinds of wall.
const (
	Network       WallKind = "network"
	LocalService  WallKind = "local service"
	HiddenFile    WallKind = "hidden file"
	WriteOutside  WallKind = "write outside"
	OpenElsewhere WallKind = "open elsewhere"
	Unsupported   WallKind = "unsupported"
	Limit         WallKind = "limit"
)

// Wall is a reason why a sealed command may have done something else than it would have for real.
type Wall struct {
	Kind   WallKind
	Detail string // a path, "port 5432", "rename the folder src" or "8 GB of disk"
}

// String is a phrase for users, such as "it tried to reach the network".
func (w Wall) String() string {
	switch w.Kind {
	case Network:
		return "it tried to reach the network"
	case LocalService:
		return "it tried to reach a local service (" + w.Detail + ")"
	case HiddenFile:
		return "it tried to use " + w.Detail + ", which is hidden from it"
	case WriteOutside:
		return "it tried to write outside the workspace (" + w.Detail + ")"
	case OpenElsewhere:
		return "another program has " + w.Detail + " open for writing"
	case Unsupported:
		return "a sealed command cannot " + w.Detail
	case Limit:
		return "it went past the limit of " + w.Detail
	}
	return string(w.Kind)
}
