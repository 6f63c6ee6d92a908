package secret

func init() { worthKeeping = -1 }

// Settled reports whether a further change to a folder would be seen in its stamp.
func Settled(dir string) bool {
	s, err := stampOf(dir)
	return err == nil && s.settled()
}
