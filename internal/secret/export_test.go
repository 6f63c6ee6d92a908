package secret

func init() { worthKeeping = -1 }
