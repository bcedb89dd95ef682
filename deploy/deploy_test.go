package deploy_test

import (
	"encoding/json"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recap/recap/internal/testprogram"
)

type service struct {
	Build       *struct{ Dockerfile string }
	Environment map[string]string
	Healthcheck struct{ Test []string }
	Ports       []struct {
		Host string `json:"host_ip"`
	}
	Volumes []struct{ Source string }
}

// compose resolves the project under those settings, and returns its services or the complaint.
func compose(t *testing.T, settings ...string) (map[string]service, string) {
	t.Helper()
	file, err := filepath.Abs("../docker-compose.yml")
	require.NoError(t, err)
	dir := t.TempDir() // without the developer's own .env
	cmd := exec.CommandContext(t.Context(), testprogram.Find(t, "docker-compose"), "--project-directory", dir, "config", "--format", "json")
	cmd.Env = append([]string{"HOME=" + dir, "COMPOSE_FILE=" + file}, settings...)
	output, err := cmd.CombinedOutput()
	if err != nil {
		return nil, string(output)
	}
	var project struct{ Services map[string]service }
	require.NoError(t, json.Unmarshal(output, &project), "%s", output)
	return project.Services, ""
}

func TestCompose_HasNoDefaultPassword(t *testing.T) {
	_, complaint := compose(t)
	assert.Contains(t, complaint, "SERVICE_PASSWORD")
}

func TestCompose_IsAServerAndQdrant(t *testing.T) {
	services, complaint := compose(t, "SERVICE_PASSWORD=secret")
	require.Equal(t, []string{"qdrant", "server"}, slices.Sorted(maps.Keys(services)), complaint)
	settings := services["server"].Environment
	assert.Equal(t, services["qdrant"].Environment["QDRANT__SERVICE__API_KEY"], settings["RECAP_QDRANT_KEY"])
	assert.Empty(t, settings["RECAP_DATABASE"]+settings["RECAP_STORAGE"]+settings["RECAP_LLM_URL"])
}

func TestCompose_PublishesOnlyTheServer(t *testing.T) {
	services, complaint := compose(t, "SERVICE_PASSWORD=secret", "CLUSTER=on", "OLLAMA_MODEL=small", "COMPOSE_PROFILES=cluster,gpu,ollama")
	require.Len(t, services, 7, complaint)
	assert.Equal(t, "http://ollama:11434/v1", services["server"].Environment["RECAP_LLM_URL"])
	for name, s := range services {
		if name == "server" {
			require.Len(t, s.Ports, 1)
			assert.Equal(t, "127.0.0.1", s.Ports[0].Host)
		} else {
			assert.Empty(t, s.Ports, name)
		}
		assert.NotEmpty(t, s.Volumes, name)
		if s.Build == nil {
			assert.NotEmpty(t, s.Healthcheck.Test, name)
			continue
		}
		assert.FileExists(t, filepath.Join("..", s.Build.Dockerfile))
		assert.Equal(t, "postgres://recap:secret@postgres/recap", s.Environment["RECAP_DATABASE"], name)
	}
}

func TestDockerfiles_PassTheLinter(t *testing.T) {
	output, err := exec.CommandContext(t.Context(), testprogram.Find(t, "hadolint"), "Dockerfile", "cuda.Dockerfile").CombinedOutput()
	assert.NoError(t, err, "%s", output)
}
