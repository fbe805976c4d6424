package tree

// Conforms reports whether every field of v that shape also has is of the same
// type. A list in shape holds one item that stands for all; null fits anything.
func Conforms(v, shape any) bool {
	if v == nil || shape == nil {
		return true
	}
	if TypeOf(v) != TypeOf(shape) {
		return false
	}
	for key, wanted := range Map(shape) {
		if !Conforms(Get(v, key), wanted) {
			return false
		}
	}
	for _, item := range List(v) {
		if !Conforms(item, List(shape)[0]) {
			return false
		}
	}
	return true
}

// Shape reads a shape for Conforms from JSON in the source code.
func Shape(text string) any {
	shape, err := Decode([]byte(text))
	if err != nil {
		panic("invalid shape: " + err.Error())
	}
	return shape
}
