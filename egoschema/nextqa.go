package egoschema

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/recap/recap"
	"github.com/recap/recap/internal/datafile"
)

// ReadNextQA reads NExT-QA's CSV file. An item's id is the video's and the question's number, joined by _.
func ReadNextQA(path string) ([]Item, error) {
	text, err := datafile.Read(path)
	if err != nil {
		return nil, err
	}
	rows, header := findHeader(text)
	if header == nil {
		return nil, datafile.Bad(path, "no row names the columns video, qid, question and a0 to a4").Fix("give NExT-QA's val.csv or test.csv")
	}
	var items itemList
	for {
		row, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return items.done(path)
		}
		if err != nil {
			return nil, datafile.Bad(path, "%v", err)
		}
		if strings.TrimSpace(strings.Join(row, "")) == "" {
			continue
		}
		line, _ := rows.FieldPos(0)
		if len(row) < len(header) || strings.Join(row[len(header):], "") != "" {
			return nil, datafile.Bad(path, "line %d has %d cells, and the header %d", line, len(row), len(header))
		}
		if err := items.add(nextQAItem(header, row)); err != nil {
			return nil, datafile.Bad(path, "line %d %v", line, err)
		}
	}
}

func nextQAItem(header, row []string) (item Item, truth string) {
	cell := func(name string) string {
		if i := slices.Index(header, name); i >= 0 {
			return strings.TrimSpace(row[i])
		}
		return ""
	}
	video := strings.TrimSuffix(cell("video"), ".0")
	item = Item{
		ID: video + "_" + strings.TrimSuffix(cell("qid"), ".0"), Video: video,
		Type: strings.ToUpper(cell("type")), Question: recap.Question{Text: cell("question")},
	}
	for i := range optionCount {
		item.Question.Options = append(item.Question.Options, cell("a"+strconv.Itoa(i)))
	}
	return item, cell("answer")
}

// findHeader returns the columns' names and a reader of the rows below them, or nil. Spreadsheets change the
// separator, and people put titles above the header.
func findHeader(text []byte) (*csv.Reader, []string) {
	const titleRows = 20
	needed := []string{"video", "qid", "question", "a0", "a1", "a2", "a3", "a4"}
	for _, separator := range ",;\t|" {
		rows := csv.NewReader(bytes.NewReader(text))
		rows.Comma, rows.FieldsPerRecord, rows.TrimLeadingSpace = separator, -1, separator != '\t'
		for range titleRows {
			header, _ := rows.Read() // a title need not be CSV
			for i, name := range header {
				header[i] = strings.ToLower(strings.TrimSpace(name))
			}
			if !slices.ContainsFunc(needed, func(name string) bool { return !slices.Contains(header, name) }) {
				return rows, header
			}
		}
	}
	return nil, nil
}
