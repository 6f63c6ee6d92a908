//go:build npm

package shell

import (
	"testing"

	"rein/internal/testkit"
)

func TestSealedNPMWithViteAndVitest(t *testing.T) {
	s := newSite(t, append(npmRegistry(t), withProgram(t, "npm"))...).plainName()
	s.write(map[string]string{
		"package.json":   `{"type": "module", "scripts": {"test": "vitest run", "build": "vite build"}}`,
		"vite.config.js": "export default {}\n",
		"index.html":     `<script type="module" src="/src/sum.js"></script>`,
		"src/sum.js":     "export const sum = (a, b) => a + b\n",
		"sum.test.js":    "import { expect, test } from 'vitest'\nimport { sum } from './src/sum'\ntest('sum', () => expect(sum(1, 2)).toBe(3))\n",
	})
	s.real("npm install --no-audit -D vite@6 vitest@3")
	for range 2 {
		testkit.Contains(t, s.works("npm test && npm run build && ls dist").text, "1 passed", "index.html")
		s.real("npm test && npm run build")
	}
}

func TestSealedNPMDoesNotRetryForMinutes(t *testing.T) {
	if !isolated(t) {
		return
	}
	s := newSite(t, withProgram(t, "npm"), "npm_config_registry=http://"+farAway)
	testkit.Equal(t, s.meets("network", "npm view ms").Stopped, true)
}
