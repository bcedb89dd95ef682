package recap_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/recap/recap"
)

func TestPlainRewordsOnlyEgo4DNarration(t *testing.T) {
	for text, plain := range map[string]string{
		"#C C opens the door":                    "The camera wearer opens the door",
		"#O man X gives C a #unsure cup":         "Man X gives the camera wearer a cup",
		"C was in a kitchen. C washed C's cups.": "The camera wearer was in a kitchen. The camera wearer washed the camera wearer's cups.",
		"A bottle of vitamin C on a table.":      "A bottle of vitamin C on a table.",
		"C walked to a shed.":                    "The camera wearer walked to a shed.",
		"C code on a screen.":                    "C code on a screen.",
		"C is an old language. C has pointers.":  "C is an old language. C has pointers.",
		"#cats on a poster":                      "#cats on a poster",
		"#C":                                     "#C",
	} {
		assert.Equal(t, plain, recap.Caption{Level: recap.Clip, Text: text}.Plain())
		assert.Equal(t, text, recap.Caption{Level: recap.Speech, Text: text}.Plain())
	}
}
