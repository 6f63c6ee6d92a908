package llamatest

import "encoding/binary"

// GGUF's codes for the types of a value.
const (
	ggufUint32  uint32 = 4
	ggufInt32   uint32 = 5
	ggufFloat32 uint32 = 6
	ggufString  uint32 = 8
	ggufArray   uint32 = 9
)

const ggufVersion, ggufAlignment = 3, 32

// gguf builds a model file: a header, the settings, a list of the tensors, and their numbers.
type gguf struct {
	settings, list, numbers   []byte
	settingCount, tensorCount uint64
}

func appendNumber[T uint32 | uint64 | float32 | []int32 | []float32](data []byte, value T) []byte {
	data, _ = binary.Append(data, binary.LittleEndian, value) // these types all have a fixed size
	return data
}

func appendText(data []byte, text string) []byte {
	return append(appendNumber(data, uint64(len(text))), text...)
}

func aligned(data []byte) []byte {
	return append(data, make([]byte, -len(data)&(ggufAlignment-1))...)
}

func (g *gguf) set(key string, kind uint32, value []byte) {
	g.settings = append(appendNumber(appendText(g.settings, key), kind), value...)
	g.settingCount++
}

func (g *gguf) setText(key, text string)   { g.set(key, ggufString, appendText(nil, text)) }
func (g *gguf) setCount(key string, n int) { g.set(key, ggufUint32, appendNumber(nil, uint32(n))) }

func (g *gguf) setList(key string, kind uint32, length int, items []byte) {
	g.set(key, ggufArray, append(appendNumber(appendNumber(nil, kind), uint64(length)), items...))
}

// addTensor adds 32-bit numbers as rows of the model's width. A single row is a vector.
func (g *gguf) addTensor(name string, numbers []float32) {
	shape := []int{width}
	if len(numbers) > width {
		shape = append(shape, len(numbers)/width)
	}
	g.list = appendNumber(appendText(g.list, name), uint32(len(shape)))
	for _, size := range shape {
		g.list = appendNumber(g.list, uint64(size))
	}
	const float32Tensor uint32 = 0
	g.list = appendNumber(appendNumber(g.list, float32Tensor), uint64(len(g.numbers)))
	g.numbers = aligned(appendNumber(g.numbers, numbers))
	g.tensorCount++
}

func (g *gguf) bytes() []byte {
	data := appendNumber([]byte("GGUF"), uint32(ggufVersion))
	data = appendNumber(appendNumber(data, g.tensorCount), g.settingCount)
	return append(aligned(append(append(data, g.settings...), g.list...)), g.numbers...)
}
