import { words } from "./types.ts";

/**
 * Sites run by a language's or tool's own makers, whose requests no outsider sees. Hosts where anyone can publish and
 * read visit counts (Read the Docs, GitHub, package pages), or that fetch on demand (pkg.go.dev), are left out.
 */
export const DOCUMENTATION_SITES = words(`
  developer.mozilla.org html.spec.whatwg.org tc39.es www.w3.org www.rfc-editor.org datatracker.ietf.org web.dev
  developer.chrome.com caniuse.com json-schema.org spec.openapis.org graphql.org
  nodejs.org docs.npmjs.com pnpm.io yarnpkg.com bun.sh bun.com docs.deno.com www.typescriptlang.org typescriptlang.org
  react.dev reactnative.dev reactrouter.com nextjs.org vuejs.org nuxt.com angular.dev svelte.dev docs.astro.build
  vite.dev vitejs.dev vitest.dev jestjs.io playwright.dev docs.cypress.io testing-library.com eslint.org
  typescript-eslint.io prettier.io biomejs.dev webpack.js.org rollupjs.org esbuild.github.io babeljs.io expressjs.com
  fastify.dev hono.dev docs.nestjs.com tailwindcss.com getbootstrap.com zod.dev tanstack.com redux.js.org
  www.prisma.io orm.drizzle.team
  docs.python.org peps.python.org packaging.python.org pip.pypa.io docs.astral.sh python-poetry.org docs.pytest.org
  docs.djangoproject.com www.django-rest-framework.org flask.palletsprojects.com click.palletsprojects.com
  fastapi.tiangolo.com docs.pydantic.dev docs.sqlalchemy.org numpy.org pandas.pydata.org docs.scipy.org matplotlib.org
  scikit-learn.org pytorch.org docs.pytorch.org www.tensorflow.org requests.readthedocs.io mypy.readthedocs.io
  doc.rust-lang.org docs.rs tokio.rs serde.rs go.dev golang.org
  docs.oracle.com docs.spring.io kotlinlang.org docs.gradle.org maven.apache.org junit.org developer.android.com
  developer.apple.com docs.swift.org dart.dev docs.flutter.dev learn.microsoft.com en.cppreference.com cmake.org
  www.php.net laravel.com symfony.com docs.ruby-lang.org ruby-doc.org guides.rubyonrails.org api.rubyonrails.org
  www.postgresql.org dev.mysql.com sqlite.org www.sqlite.org redis.io www.mongodb.com
  git-scm.com docs.github.com cli.github.com docs.gitlab.com docs.docker.com kubernetes.io helm.sh nginx.org
  developer.hashicorp.com docs.aws.amazon.com cloud.google.com developers.cloudflare.com docs.stripe.com
  man7.org www.gnu.org docs.kernel.org
  docs.anthropic.com docs.claude.com code.claude.com platform.claude.com platform.openai.com developers.openai.com
  modelcontextprotocol.io registry.terraform.io
`);
