package importer

import "bytes"

// Plan does all of an import that reads the pickle.
func Plan(archive []byte) error {
	c, err := readCheckpoint("fuzzed.pt", bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return err
	}
	return (&model{tensors: map[string]stored{}}).add(c)
}
