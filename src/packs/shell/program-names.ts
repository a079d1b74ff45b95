/** Programs that need no reading of their own. A program that is on no list may reach any host. */

/** They open no file's contents. */
export const INERT = `true false : test [ sleep wait exit return break continue shift pwd which whereis type hash date cal
  uname whoami id groups hostname uptime nproc arch seq expr let basename dirname realpath readlink unset shopt ulimit
  umask clear tput tty stty yes jobs fg bg disown kill pkill killall pgrep pidof df free lsof ss netstat top vmstat
  iostat sw_vers lsb_release lscpu getconf locale mktemp uuidgen sync times dirs tr unalias help deactivate
  fuser ifconfig ip nvidia-smi`;

/** They print names and sizes. */
export const LISTERS = "ls tree du stat file wc exa eza lsd locate journalctl dmesg";

/** They print what is in the files that they are given, and change nothing. */
export const READERS = `cat tac head tail nl cut paste join comm diff cmp colordiff column fold fmt rev expand
  unexpand od xxd hexdump strings base64 base32 basenc md5 md5sum sha1sum sha256sum sha512sum shasum cksum zcat bzcat xzcat
  look pr cloc tokei nm objdump readelf otool ldd bc`;

export const DECODERS = "base64 base32 basenc xxd rev tr openssl zcat gunzip";

/** Builds, tests, linters and local utilities. */
export const TOOLS = `make gmake cmake ctest ninja meson bazel bazelisk buck2 just task mage scons autoconf automake autoreconf
  libtool pkg-config cc c++ gcc g++ clang clang++ clang-format clang-tidy cppcheck ld as ar strip lldb gdb valgrind gcov lcov
  tsc tsgo vue-tsc eslint prettier biome oxlint oxfmt stylelint markdownlint markdownlint-cli2 cspell knip jest vitest mocha
  ava tap karma c8 nyc playwright cypress vite webpack rollup rolldown esbuild parcel tsup swc babel turbo nx lerna next nuxt
  astro ng nest svelte-check react-scripts storybook tailwindcss postcss sass nodemon prisma drizzle-kit knex typedoc husky
  lint-staged commitlint changeset pytest py.test unittest tox nox coverage mypy pyright ty pylint flake8 ruff black isort
  yapf autopep8 bandit pre-commit sphinx-build mkdocs alembic django-admin flask uvicorn gunicorn celery jupyter virtualenv
  venv compileall py_compile json.tool doctest cProfile timeit build pydoc pyenv nvm fnm asdf rbenv
  rustc rustfmt rustdoc rustup wasm-pack gofmt goimports gofumpt golangci-lint staticcheck gotestsum dlv mockgen
  javac jar kotlinc ktlint scalac sbt lein mvn mvnw gradle gradlew ant msbuild swift swiftc swiftlint swiftformat xcodebuild
  rake rspec rubocop rails standardrb phpunit pest phpstan psalm phpcs php-cs-fixer elixirc rebar3 ghc stack cabal dune zig
  protoc buf shellcheck shfmt bats hadolint yamllint actionlint codespell tflint sqlfluff hugo jekyll pandoc pdflatex latexmk
  pdftotext dot convert magick ffmpeg ffprobe sort uniq shuf split csplit iconv dos2unix unix2dos envsubst xmllint
  gzip gunzip bzip2 bunzip2 xz unxz zstd zip unzip 7z ctags man code pg_ctl initdb vim vi nano pbcopy xclip`;

/** They exist to reach other hosts, even when a project's packages supply them. */
export const NETWORKED = `aws gcloud gsutil az kubectl helm terraform pulumi vercel netlify wrangler firebase heroku fly flyctl
  surge serverless sls cdk gh-pages ngrok localtunnel lt cloudflared serveo wscat websocat twine np semantic-release
  release-it sentry-cli codecov degit httpie smtplib ftplib telnetlib urllib.request webbrowser http.server http-server
  pyftpdlib uploadserver claude codex gemini`;
