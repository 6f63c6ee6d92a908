package termtest

import (
	"errors"
	"os"
)

func isRaw(*os.File) (bool, error) { return false, errors.ErrUnsupported }
