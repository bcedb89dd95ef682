package egoschema

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"
	"sync"

	"github.com/google/renameio/v2"
	"github.com/sashabaranov/go-openai"
	"github.com/tmc/langchaingo/llms"

	"github.com/recap/recap"
	"github.com/recap/recap/internal/datafile"
	"github.com/recap/recap/qa"
)

// batchRequest is a line of OpenAI's Batch input. go-openai's own type would leave out a temperature of 0.
type batchRequest struct {
	ID     string `json:"custom_id"`
	Method string `json:"method"`
	URL    string `json:"url"`
	Body   struct {
		Model       string                         `json:"model"`
		Messages    []openai.ChatCompletionMessage `json:"messages"`
		Temperature float64                        `json:"temperature"`
		MaxTokens   int                            `json:"max_completion_tokens"`
	} `json:"body"`
}

// batchReply is a line of its output, or of its file of errors.
type batchReply struct {
	ID       string `json:"custom_id"`
	Response *struct {
		Body struct {
			openai.ChatCompletionResponse
			Error *batchError `json:"error"`
		} `json:"body"`
	} `json:"response"`
	Error *batchError `json:"error"`
}

type batchError struct {
	Message string `json:"message"`
}

// batchPrefix starts the id of each request, so that replies cannot be scored as another run's.
func (r *Run) batchPrefix() string { return Digest(r.settings) + "-" }

// WriteBatch writes the prompts of the pending questions to a new file, in OpenAI's Batch format, and counts them.
// Questions whose video is missing or unreadable are recorded as failed.
func (r *Run) WriteBatch(ctx context.Context, path string, work Work, asker *qa.LLM, model string) (requests int, err error) {
	if _, err := os.Lstat(path); err == nil {
		return 0, recap.Errorf(recap.Invalid, "%s exists already", path).Fix("remove it, or name another file")
	}
	file, err := renameio.NewPendingFile(path)
	if err != nil {
		return 0, datafile.CannotWrite(path, err)
	}
	defer func() { err = errors.Join(err, file.Cleanup()) }()
	var writing sync.Mutex
	err = work.each(ctx, r.Pending(work.Items), func(ctx context.Context, item Item, source qa.Source, err error) error {
		if concernsOneVideo(err) {
			return r.record(Reply{ID: item.ID, Error: err.Error()})
		} else if err != nil {
			return err
		}
		messages, err := asker.Prompt(ctx, source, item.Question)
		if err != nil {
			return err
		}
		request := batchRequest{ID: r.batchPrefix() + item.ID, Method: "POST", URL: string(openai.BatchEndpointChatCompletions)}
		request.Body.Model, request.Body.Messages, request.Body.MaxTokens = model, chatMessages(messages), min(asker.ReplyTokens, asker.ContextTokens/4)
		line, err := datafile.EncodeAll(request)
		if err != nil {
			return err
		}
		writing.Lock()
		defer writing.Unlock()
		requests++
		_, err = file.Write(line)
		return datafile.CannotWrite(path, err)
	})
	if err != nil {
		return 0, err
	}
	return requests, datafile.CannotWrite(path, file.CloseAtomicallyReplace())
}

// chatMessages converts a prompt, which is text alone.
func chatMessages(prompt []llms.MessageContent) []openai.ChatCompletionMessage {
	roles := map[llms.ChatMessageType]string{
		llms.ChatMessageTypeSystem: openai.ChatMessageRoleSystem, llms.ChatMessageTypeAI: openai.ChatMessageRoleAssistant,
	}
	messages := make([]openai.ChatCompletionMessage, len(prompt))
	for i, message := range prompt {
		messages[i].Role = cmp.Or(roles[message.Role], openai.ChatMessageRoleUser)
		for _, part := range message.Parts {
			if text, ok := part.(llms.TextContent); ok {
				messages[i].Content += text.Text
			}
		}
	}
	return messages
}

// ReadBatch records the replies to pending questions in a file of OpenAI's Batch output, or none if it is not this run's.
func (r *Run) ReadBatch(path string, items []Item) error {
	text, err := datafile.Read(path)
	if err != nil {
		return err
	}
	lines, err := datafile.DecodeAll[batchReply](path, text)
	if err != nil {
		return err
	}
	byID := map[string]batchReply{}
	for _, line := range lines {
		id, ours := strings.CutPrefix(line.ID, r.batchPrefix())
		switch {
		case line.Response == nil && line.Error == nil:
			return datafile.Bad(path, "%.80q has neither a response nor an error", line.ID).Fix("give the batch's output, not its input")
		case !ours:
			return datafile.Bad(path, "%.80q answers a run with other settings", line.ID).Fix("repeat the flags that --batch-out had")
		}
		if _, err := byID[id].answer(recap.Question{}); err != nil { // a later failure does not undo a reply
			byID[id] = line
		}
	}
	for _, item := range r.Pending(items) {
		if line, ok := byID[item.ID]; ok {
			answer, failure := line.answer(item.Question)
			if err := r.record(newReply(item.ID, answer, failure, 0)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b batchReply) answer(question recap.Question) (recap.Answer, error) {
	if b.Response == nil || len(b.Response.Body.Choices) == 0 {
		failure := b.Error
		if b.Response != nil {
			failure = cmp.Or(b.Response.Body.Error, failure)
		}
		return recap.Answer{}, errors.New("the batch's request failed: " + cmp.Or(failure, &batchError{"it gave no reply"}).Message)
	}
	body := b.Response.Body
	answer := qa.Parse(question, body.Choices[0].Message.Content)
	answer.Usage = recap.Usage{Requests: 1, PromptTokens: body.Usage.PromptTokens, CompletionTokens: body.Usage.CompletionTokens}
	return answer, nil
}
