package change

// File is a change as a person reads it, with the text on both sides.
type File struct {
	Change
	From     string // the path that the file had, if it is renamed; Before then describes that path
	Old, New string // decoded, with the line endings that are on disk
	NoText   string // why Old and New are not given, as for a binary file
}
