# Each call spends points by its risk. Past 20 points in one task, a person decides.
version: 1
tools:
  search: { effect: read }
  edit_record: { effect: write }
  delete_record: { effect: destroy }
rules:
  - ruleId: risk-budget
    when:
      expression:
        ">":
          - "+":
              - { var: context.run.tools.search.calls }
              - "*": [3, { var: context.run.tools.edit_record.calls }]
              - "*": [8, { var: context.run.tools.delete_record.calls }]
          - 20
    then: { decision: require_approval, reason: The task has spent its risk budget., reasonCodes: [risk_budget_spent] }
