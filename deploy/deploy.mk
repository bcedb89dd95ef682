PREFIX ?= $(HOME)/.local
DEVICE := cpu

STAGE := .tools/stage-$(DEVICE)
STAGE_RUNTIME := .tools/onnxruntime-$(DEVICE)/$(notdir $(RUNTIME))

.PHONY: stage install uninstall dist

stage: $(STAGE_RUNTIME)
	scripts/dist $(STAGE) $(<D)

# The program finds the runtime beside itself, so only a link goes on the PATH.
install: stage
	$(MAKE) --no-print-directory uninstall
	mkdir -p "$(DESTDIR)$(PREFIX)/bin" "$(DESTDIR)$(PREFIX)/lib"
	cp -R $(STAGE) "$(DESTDIR)$(PREFIX)/lib/recap"
	ln -s ../lib/recap/recap "$(DESTDIR)$(PREFIX)/bin/recap"
	@echo 'Installed $(PREFIX)/bin/recap. Run `recap doctor` to see what else it needs.'

uninstall:
	rm -rf "$(DESTDIR)$(PREFIX)/lib/recap"
	rm -f "$(DESTDIR)$(PREFIX)/bin/recap"

dist: stage
	version=$$($(STAGE)/recap --version | cut -d ' ' -f 2 | tr -d '()') && \
	name=recap-$$version-$$(go env GOOS)-$$(go env GOARCH)$(if $(filter cuda,$(DEVICE)),-cuda) && \
	mkdir -p bin && rm -rf ".tools/$$name" && mv $(STAGE) ".tools/$$name" && cp -R README.md docs ".tools/$$name" && \
	tar -czf "bin/$$name.tar.gz" -C .tools "$$name" && rm -r ".tools/$$name" && echo "bin/$$name.tar.gz"

$(STAGE_RUNTIME): scripts/onnxruntime.txt scripts/onnxruntime-cuda.txt
	scripts/fetch-onnxruntime $@ $(DEVICE)
