package models

import (
	"context"

	"github.com/recap/recap/models/hub"
	"github.com/recap/recap/models/onnx"
	"github.com/recap/recap/models/videorecap"
)

// VideoReCap returns the paper's own network, or nil if the model is of another type.
func (s *Set) VideoReCap(ctx context.Context, ref hub.Ref) (*videorecap.Model, error) {
	return load(ctx, s, ref, func(ctx context.Context, repo onnx.Repository) (*videorecap.Model, error) {
		var config struct {
			Type string `json:"model_type"`
		}
		if err := repo.JSON(ctx, "config.json", &config); err != nil || config.Type != videorecap.Type {
			return nil, err
		}
		return videorecap.Load(ctx, repo)
	})
}
