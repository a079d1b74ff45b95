# A payment goes only to a payee whose screening has succeeded in this task.
version: 1
tools:
  screen_payee: { effect: read, ids: [payee] }
  pay: { effect: pay, to: [payee], ids: [payee], amounts: [amount] }
rules:
  - ruleId: screened-first
    when:
      expression:
        and:
          - "==": [{ var: context.action.tool }, pay]
          - "!": { in: [{ var: context.action.args.payee }, { var: context.run.tools.screen_payee.succeededValues.payee }] }
    then: { decision: block, reason: The payee has not been screened., reasonCodes: [payee_not_screened] }
