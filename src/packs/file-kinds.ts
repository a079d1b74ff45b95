/** Kinds of file, told by their resolved paths. */
import { anyOf, canName, isGlob } from "./paths.ts";
import { words } from "./types.ts";

const SAMPLE = /[._-](?:example|sample|template|tmpl|dist|defaults?|schema)(?:\.\w+)?$|\.pub$|\.d\.ts$|\/known_hosts$/i;
const CREDENTIAL = anyOf(
  /[/:]\.env(?:rc|[._-][^/]*)?$|\.env$|\/\.dev\.vars$/,
  /\/\.(?:npmrc|pypirc|netrc|pgpass|my\.cnf|git-credentials|htpasswd|vault-token|s3cfg|boto|terraformrc)$/,
  /\/\.(?:ssh|aws|gnupg|kube|azure|password-store|secrets)(?:\/|$)/,
  /\/\.config\/(?:gcloud|gh|hub|op|rclone|doctl|sops)(?:\/|$)|\/\.docker(?:\/config\.json)?$|\/\.m2\/settings\.xml$/,
  /\/\.codex\/auth\.json$|\/\.claude\.json$|\/\.\w{1,12}_history$|\/Library\/Keychains(?:\/|$)/,
  /\/id_(?:rsa|dsa|ecdsa|ed25519)[^/]*$|\.(?:pem|key|p12|pfx|p8|ppk|jks|keystore|kdbx|tfvars|tfstate)$/,
  /[/._-](?:credentials?|secrets?)(?:\.\w{1,16})?\.(?:json|ya?ml|toml|ini|txt|xml|csv|properties|enc)$/,
  /\/\.?credentials$|\/kubeconfig$|\/(?:service[_-]?account|client_secret)[^/]{0,80}\.json$|\/secrets\/[^/.]*$/,
  /^\/etc\/g?shadow$|^\/proc\/.*\/environ$|^(?:\/var)?\/run\/secrets(?:\/|$)/,
);
/** Names to try a glob against. */
const CREDENTIAL_NAMES = words(`.env .env.local .env.production .npmrc .netrc .pypirc .git-credentials .ssh .aws
  id_rsa id_ed25519 credentials credentials.json secrets.json secrets.yaml server.pem server.key`);
/** `*` and `*.json` aim at nothing in particular. */
const BROAD_GLOB = /^[*?]+(?:\.[\w*]+)?$/;

export function isCredential(path: string): boolean {
  if (SAMPLE.test(path)) return false;
  if (CREDENTIAL.test(path)) return true;
  const aimsAtOne = (segment: string): boolean =>
    isGlob(segment) &&
    !BROAD_GLOB.test(segment) &&
    CREDENTIAL_NAMES.some((name) => canName(segment, name) || canName(segment, `_${name}`));
  return isGlob(path) && path.split("/").slice(-2).some(aimsAtOne);
}

const SECRET_VARIABLE =
  /TOKEN(?!S|IZ)|SECRET|PASSW|PASSPHRASE|CREDENTIAL|APIKEY|_(?:KEY|PASS|PWD|PAT|DSN|AUTH)(?:_|$)|(?:DATABASE|DB|REDIS|MONGO(?:DB)?|WEBHOOK)_UR[LI]/i;
export const isSecretVariable = (name: string): boolean => SECRET_VARIABLE.test(name);

/** A later task reads these as instructions. */
export const INSTRUCTIONS = anyOf(
  /\/(?:CLAUDE|AGENTS?|GEMINI|MEMORY|SKILL|copilot-instructions)(?:\.\w+)?\.md$|\.instructions\.md$/,
  /\/\.(?:cursor|windsurf|cline|roo)rules(?:\/|$)/,
  /\/\.(?:claude|codex|cursor|windsurf|agents)\/(?:rules|commands|agents|skills|prompts|memories|output-styles)\//,
  /\/\.claude\/(?:projects\/[^/]+\/memory|agent-memory)\//,
);

export const GIT_SETTINGS =
  /\/\.git(?:\/(?:config[^/]*|remotes|branches|worktrees)(?:\/|$)|$)|\/\.git(?:config|modules)$|\/git\/config$/i;
export const REGISTRY_SETTINGS =
  /\/(?:\.npmrc|\.yarnrc(?:\.yml)?|\.?bunfig\.toml|pip\.(?:conf|ini)|uv\.toml|\.pypirc|\.condarc|\.gemrc|\.cargo\/config(?:\.toml)?|\.bundle\/config|nuget\.config)$/i;
/** Other programs run or obey these without being asked. */
export const RUN_UNASKED = anyOf(
  /\/\.git\/hooks(?:\/|$)|\/\.claude\/hooks\/|\/\.mcp\.json$|\/\.vscode\/tasks\.json$/,
  /\/\.(?:bash(?:rc|_profile|_login)|z(?:shrc|shenv|profile)|profile|envrc|curlrc|wgetrc)$|\/\.ssh(?:\/|$)/,
);

export const TEMPORARY =
  /^(?:\/private)?\/(?:tmp|var\/tmp|var\/folders|dev\/shm)(?:\/|$)|\/\.claude\/(?:plans|todos)\//;
export const DEVICE = /^\/dev\/(?:null|zero|u?random|tty|std(?:in|out|err)|fd\/\d+)$/;
export const SYSTEM =
  /^\/(?:etc|usr|bin|sbin|lib|boot|var\/spool|Library|System)\/|^\/(?:root|(?:home|Users)\/[^/]+)\/\./;

/** Where hooks and the guard keep their settings, in any directory. */
export const GUARD_SETTINGS = words(`.claude/settings.json .claude/settings.local.json .codex/hooks.json
  .codex/config.toml claude-code/managed-settings.json ClaudeCode/managed-settings.json .chainbrake`);

/** Git or its host runs these on a commit or a push. */
export const RUN_BY_GIT = /\/\.(?:husky|githooks|github\/(?:workflows|actions)|circleci)\/|\/\.gitlab-ci\.yml$/;

export const PROSE = /\.(?:mdx?|rst|txt)$|\/README$/i;
/** Code and its settings, as opposed to notes, logs and data. */
export const SOURCE = anyOf(
  /\.(?:[cm]?[jt]sx?|vue|svelte|astro|html|s?css|less|pyi?|ipynb|rs|go|mod|java|kts?|gradle|scala|swift|dart|[ch](?:pp)?|cc|cs)$/,
  /\.(?:rb|erb|php|exs?|lua|zig|(?:ba|z)?sh|sql|prisma|proto|graphql|tf|jsonc?|ya?ml|toml|xml|ini|cfg|csproj)$/,
  /\/(?:Makefile|Dockerfile|Gemfile|CMakeLists\.txt|requirements[\w.-]*\.txt|\.\w+ignore)$/,
);
export const DEPENDENCY =
  /\/(?:node_modules|(?:site|dist)-packages|vendor|third_party|\.cargo\/registry|pkg\/mod)(?:\/|$)/;

export const SHELL_SCRIPT = /\.(?:ba|z)?sh$|\/(?:Makefile|package\.json)$/;
