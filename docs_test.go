package recap_test

import (
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

func TestLinksInTheDocsResolve(t *testing.T) {
	top, _ := filepath.Glob("*.md")
	below, _ := filepath.Glob("*/*.md")
	require.Contains(t, below, "docs/cli.md")
	for _, page := range append(top, below...) {
		links, _ := readPage(t, page)
		for _, link := range links {
			target, err := url.Parse(link)
			require.NoError(t, err, page)
			if target.IsAbs() {
				continue
			}
			file := page
			if target.Path != "" {
				file = filepath.Join(filepath.Dir(page), target.Path)
			}
			_, err = os.Stat(file)
			if assert.NoError(t, err, page) && target.Fragment != "" {
				_, anchors := readPage(t, file)
				assert.Contains(t, anchors, target.Fragment, "%s links to %s", page, link)
			}
		}
	}
}

func readPage(t *testing.T, path string) (links, anchors []string) {
	source, err := os.ReadFile(path)
	require.NoError(t, err)
	markdown := goldmark.New(goldmark.WithExtensions(extension.Table), goldmark.WithParserOptions(parser.WithAutoHeadingID()))
	require.NoError(t, ast.Walk(markdown.Parser().Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Link:
			links = append(links, string(node.Destination))
		case *ast.Image:
			links = append(links, string(node.Destination))
		case *ast.Heading:
			id, _ := node.AttributeString("id")
			anchors = append(anchors, string(id.([]byte)))
		}
		return ast.WalkContinue, nil
	}))
	return links, anchors
}
